"""Data sets: their layouts and protocols, read through the stages that the service runs."""
