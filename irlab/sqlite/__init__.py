"""The SQLite backend, with writers queued in the process."""
