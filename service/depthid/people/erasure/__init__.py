"""Erasing a person. The rows go in one transaction; whoever holds the data folder then removes every copy."""
