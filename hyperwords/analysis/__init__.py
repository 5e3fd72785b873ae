"""The questions that people train vectors to ask: why, which is better, how surely, and what changed."""
