"""Relevance feedback experiments: the project's settings, entry point and public API."""
