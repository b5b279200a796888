"""Carries messages between the workers and the API: within one process, or through Redis."""

from depthid.bus.interface import Bus, BusError, Delivery, Emptied, Lost, Malformed, Subscription

__all__ = ["Bus", "BusError", "Delivery", "Emptied", "Lost", "Malformed", "Subscription"]
