"""The benchmarks: `speed` runs hyperwords beside its peers, and `scale` takes a synthetic corpus through the stages."""
