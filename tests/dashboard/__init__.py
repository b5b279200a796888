"""A package, so that its service and browser stop when its own tests are over."""
