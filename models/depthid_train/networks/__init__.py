"""The networks. Each takes encoded uint8 images and normalises them itself."""
