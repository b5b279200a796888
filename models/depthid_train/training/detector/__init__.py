"""Training of the head-and-shoulders detector, on simulated rooms alone."""
