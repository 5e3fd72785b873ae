"""Add up word-context pairs within a memory budget."""
