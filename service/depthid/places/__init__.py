"""What an operator sets up in the building: sensors and zones."""
