"""The values that stages exchange. They hold no behaviour beyond simple geometry."""
