"""Import: taking sessions from old backups. A backup is only read."""
