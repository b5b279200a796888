"""One reader per way of storing frames. Readers decode; they know nothing of units or cameras."""
