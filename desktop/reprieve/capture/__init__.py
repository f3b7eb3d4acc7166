"""Bringing the archive up to date with the clients' folders. It knows files, and no session."""
