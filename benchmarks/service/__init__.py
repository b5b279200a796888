"""The whole service under load, as real processes with a real Redis and real WebSocket clients."""
