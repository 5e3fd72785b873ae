"""Word vectors as users hold them, under the module names of the original hyperwords."""
