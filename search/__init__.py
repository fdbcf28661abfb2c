"""Collections, indices and search sessions."""
