"""The Kinect V2. Its drivers can crash or hang, so they run in a child process under a watchdog."""
