"""The room without its people: its floor, its background, and whether the sensor has moved."""
