"""Tells who is in a room from depth alone."""
