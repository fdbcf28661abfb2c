"""The import registers this app's kind of job."""

import search.teaching.downloads  # noqa: F401
