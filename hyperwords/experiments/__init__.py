"""Many configurations at once: grids, the plan of what they share, running it, and the results."""
