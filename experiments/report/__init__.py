"""An experiment's report.

building                        outcomes to a Report, once, in a job
data                            the Report, which feeds everything below
prose, tables, latex, figures   its sentences, tables and plots
rounds                          one topic's search, from the stored outcome
exports, views                  files and pages
"""
