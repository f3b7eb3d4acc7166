"""Erasing from the window: the preview, its confirmation, and the list of likely secrets."""
