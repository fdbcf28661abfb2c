"""The `irlab` command."""

import io
import os
import sys

USAGE = """\
usage: irlab COMMAND [--help]

  serve      start the web app and its workers
  worker     run jobs for a server, on this machine or another
  load       load documents, topics and qrels as a collection
  export     write a collection in BEIR's layout
  delete     delete a collection
  search     rank a collection for one query
  run        rank it for every topic, as a TREC run
  evaluate   score runs against qrels
  simulate   compare systems with simulated searchers
  study      create, pilot, export or verify a user study
  invite     print a link that signs a researcher in
  backup     write everything to one file
  restore    read such a file back

`irlab help` lists Django's own commands too."""
IN_THE_BACKGROUND = {"worker", "load", "export", "simulate", "backup"}


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(USAGE)
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "irlab.settings"
    # Requests and jobs already run side by side; BLAS threads would only crowd them out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1] in IN_THE_BACKGROUND and hasattr(os, "nice"):
        os.nice(10)  # a server's searches come first
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")

    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(["irlab", *sys.argv[1:]])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `irlab run ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:  # a home that cannot be made, before any command can say so
        sys.exit(f"irlab: {error}")
