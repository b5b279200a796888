"""Adding a person, or samples of one, from recordings or from a live track."""
