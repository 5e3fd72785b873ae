"""`WordVectors` and its parts. Every query, score, export and analysis takes one."""
