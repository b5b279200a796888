"""Thin loops that connect the pure stages to sensors, the bus, metrics and logs."""
