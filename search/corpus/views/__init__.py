"""A collection's pages. Those it is shared with can see them; only its owner changes anything."""
