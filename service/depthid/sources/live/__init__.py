"""Sources that run in real time. Drivers can crash or hang, so they run in a child process under a watchdog."""
