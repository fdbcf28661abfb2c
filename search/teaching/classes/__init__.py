"""Links that open a collection to students without accounts."""
