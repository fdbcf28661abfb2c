import os
import subprocess
import sys
from importlib.resources import files

from tests.processes import ROOT

SEARCHES = """
import sys, django
django.setup()
from numba.core import dispatcher
from search.engine import METHODS, MODELS, Index, Searcher
from search.formats import read_documents
from search.indexing import warm_kernels

def record(kernel, *arguments, compile=dispatcher.Dispatcher.compile):
    print(kernel.py_func.__name__, *arguments)
    return compile(kernel, *arguments)

warm_kernels()
dispatcher.Dispatcher.compile = record
Index.build((each.id, each.content) for each in read_documents(sys.argv[1])).save("saved")
for model in MODELS:
    for method in (name for name in METHODS if model in METHODS[name].models):
        for options in [{}] + [{"pseudo": 3}] * (method != "none"):
            searcher = Searcher(Index.open("saved"), model, method, **options)
            for judgments in ({}, {"d001": 1}, {"d002": 0}, {"d001": 1, "d002": 0}):
                ranking = searcher.search("jaguar car", judgments, exclude=judgments)
                ranking.suggestions(), ranking.explain(ranking.ids[0]), ranking.query
"""


def test_no_search_waits_for_a_kernel_that_warming_missed(tmp_path):
    """numba compiles again for another type or layout of array, which a tiny index may not have."""
    command = [sys.executable, "-c", SEARCHES, str(files("search") / "demo")]
    env = os.environ | {"PYTHONPATH": str(ROOT), "DJANGO_SETTINGS_MODULE": "irlab.settings"}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("", "")
