"""Simulated people, as a depth sensor sees them. Everything is drawn from seeds."""
