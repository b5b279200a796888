"""Observations to identities: evidence per track, compared with the gallery."""
