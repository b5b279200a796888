"""HTTP and WebSocket. Routes translate a request, and leave the work to the packages below."""
