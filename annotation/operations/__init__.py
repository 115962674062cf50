"""Looking after an installation: backups and status."""
