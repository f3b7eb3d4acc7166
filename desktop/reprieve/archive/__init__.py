"""The stored files and their ledgers. It knows bytes, and no client."""
