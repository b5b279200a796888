"""An operator's commands. They work on the data folder, whether or not a service is running on it."""
