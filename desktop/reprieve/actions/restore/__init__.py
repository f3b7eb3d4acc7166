"""Restore: putting an archived session back into its client."""
