"""One module for each subject. Each lists its routers in `ROUTERS`."""
