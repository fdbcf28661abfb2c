"""Researchers, holders of links, and limits on how often either may try."""
