"""The trainers: small models over one epoch driver and one update routine."""
