"""A handful of documents and a query, worked out in full under every model."""
