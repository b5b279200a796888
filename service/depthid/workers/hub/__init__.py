"""The hub follows the bus, runs the site stage and keeps its history. Each job has a thread of its own."""
