"""What the API does between requests. Each job has a thread, so that a slow disk, bus or broker holds up no other."""
