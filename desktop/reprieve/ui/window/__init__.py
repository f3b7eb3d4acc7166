"""The main window: health above, then the sessions beside the one that is being read."""
