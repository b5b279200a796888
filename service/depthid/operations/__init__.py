"""An operator's jobs, shared by the API and the command line.

Each works on the database alone and is audited there. A running service notices the change by itself.
"""
