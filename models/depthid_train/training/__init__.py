"""The training loop, and what it trains for the service: the default bundle, fine-tuned ones and the head detector."""
