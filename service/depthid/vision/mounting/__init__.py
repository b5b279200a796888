"""How the sensor hangs: what the room suggests, what its people confirm, and what to tell the operator."""
