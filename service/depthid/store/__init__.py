"""What is kept on disk: one SQLite file. Each module owns its tables, and its functions take a connection."""
