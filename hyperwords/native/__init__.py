"""What every kernel stands on: compiling, threads, vector registers and random numbers."""
