"""Random kills of every process and command, and what must hold through them."""
