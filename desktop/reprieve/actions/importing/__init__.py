"""Import: importer sessions from old backups. A backup is only read."""
