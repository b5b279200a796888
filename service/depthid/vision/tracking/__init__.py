"""Bodies followed from frame to frame."""
