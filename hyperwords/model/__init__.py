"""What a method makes: its numbers, its vocabulary and its provenance, in memory and on disk."""
