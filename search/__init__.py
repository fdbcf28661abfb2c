"""Collections, indices and search sessions."""

__version__ = "0.1.0"  # irlab's; it stands here because each round records it
