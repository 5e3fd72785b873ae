"""The trainers' kernels for the processor."""
