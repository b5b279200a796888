"""The bodies in one frame: their masks, heads and measurements."""
