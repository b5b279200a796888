"""What the hub runs until it has moved to `Site`."""
