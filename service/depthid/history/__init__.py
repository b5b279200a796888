"""What happened and who was where: searches, corrections, exports, expiry and backups."""
