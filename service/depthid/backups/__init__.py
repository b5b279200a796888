"""Backups: made by hand or on a schedule, checked, restored, and rid of people who are erased."""
