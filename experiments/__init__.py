"""Batch experiments and user studies."""
