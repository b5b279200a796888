"""The API process: `engine` follows the bus and keeps the history, and `routes` serve it over HTTP and WebSocket."""
