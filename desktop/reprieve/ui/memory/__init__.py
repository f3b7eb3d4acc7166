"""The Memory page: instruction and memory files, and their versions."""
