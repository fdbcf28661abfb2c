"""Pages that show the arithmetic, and class links."""
