"""An index whose arrays come from the local cache, or else from the database."""

from typing import Self

from search import jobs
from search.engine import Analyzer, Index, Searcher, System
from search.engine.derived import Arrays, Derived
from search.indexing import store
from search.indexing.cache import Cache
from search.models import IndexVersion

COUNTS = "counts"


class Missing(Exception):
    """Data that a job has to build first: the index itself, or the derived data with this key."""

    def __init__(self, key: str = "") -> None:
        self.key = key


class StoredIndex(Index):
    """Given a job's run, it builds and stores the costly data that it is asked for."""

    def __init__(
        self, version: IndexVersion, cache: Cache, arrays: Arrays, run: jobs.Run | None
    ) -> None:
        super().__init__(Analyzer(**version.analysis), arrays)
        self.version, self.cache, self.run = version, cache, run

    @classmethod
    def of(
        cls, version: IndexVersion, run: jobs.Run | None = None, built: Index | None = None
    ) -> Self:
        cache = Cache(version)
        if not (arrays := cache.get(COUNTS)):
            if (index := store.read_index(version) if built is None else built) is None:
                raise Missing
            arrays = cache.put(COUNTS, index.arrays)
        return cls(version, cache, arrays, run)

    def searcher(self, system: System) -> Searcher:
        """With all its data at hand, even what only a feedback round will ask for."""
        for recipe in system.needs():
            self.derived(recipe)
        return Searcher(self, system)

    def fetch(self, recipe: Derived) -> Arrays:
        if recipe.costly and self.run and not store.has_arrays(self.version, recipe.key):
            store.write_arrays(self.run, self.version, recipe.key, recipe.build(self))
        if arrays := self.cache.get(recipe.key):
            return arrays
        if not recipe.costly:
            # Only what a job prepares goes to disk: a sweep of parameters would fill it.
            arrays = recipe.build(self)
            return self.cache.put(recipe.key, arrays) if self.run else arrays
        if not (arrays := store.read_arrays(self.version, recipe.key)):
            raise Missing(recipe.key)
        return self.cache.put(recipe.key, arrays)
