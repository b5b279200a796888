"""Training loops, and the pieces that they share."""
