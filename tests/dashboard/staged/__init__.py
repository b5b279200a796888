"""Against the real API, with the test in the workers' part, so that it decides who is where and when."""
