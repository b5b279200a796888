"""Recordings in any format, as frames. There is one reader for each way of storing them."""
