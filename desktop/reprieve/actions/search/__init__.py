"""Search, and keeping its index up to date."""
