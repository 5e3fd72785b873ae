"""One module for each file format, with its reader and its writer side by side."""
