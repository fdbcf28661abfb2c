"""User studies, from consent to statistics."""
