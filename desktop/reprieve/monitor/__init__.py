"""The tray's background loop, and what it reports: health and notifications."""
