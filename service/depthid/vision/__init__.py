"""Depth frames to observations of people."""
