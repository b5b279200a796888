"""Enrolled people: their gallery, and enrolling, editing, calibrating, exporting and erasing them."""
