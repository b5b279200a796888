"""What only reproduces the paper: its closed-set classifier, colour pre-training and experiments."""
