"""Files, locks, processes and the desktop, with all that differs between operating systems."""
