"""Whether alerts survive crashes, and how soon they arrive."""
