"""Lean, carried and repaired copies of a session. The original is never changed."""
