"""The trainers' kernels for a CUDA card."""
