"""Limits that both the engine and the readers keep. The readers' own are in formats/limits.py."""

QUERY_CHARACTERS = 50_000  # one limit, so that every stored topic can be searched
