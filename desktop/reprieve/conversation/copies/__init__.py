"""Laying a conversation out, and writing parts of it down as a session of its own."""
