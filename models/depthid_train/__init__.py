"""Offline training, simulation and evaluation for depthid. Internal: use `depthid train` and `depthid evaluate`."""
