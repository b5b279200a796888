"""Training of the network that tells people from things, and their posture, on simulated rooms alone."""
