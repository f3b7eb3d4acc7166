"""Erase: the one way in which anything leaves the archive, and only when the user says so."""
