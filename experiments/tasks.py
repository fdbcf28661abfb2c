"""These imports register this app's kinds of job."""

import experiments.report.exports
import experiments.running  # noqa: F401
