"""The three stages in a row. Recordings, evaluations and the Python API all go through it."""
