import time
from collections.abc import Callable, Mapping
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def race(runners: Mapping[str, Callable[[], object]], passes: int = 5) -> dict[str, float]:
    """Each runner's best time. They take turns, so that a busy moment favours none."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(passes):
        for name, work in runners.items():
            times[name].append(timed(work)[1])
    return {name: min(seconds) for name, seconds in times.items()}


def show(title: str, figures: Mapping[str, float], factor: float = 1) -> None:
    cells = ", ".join(f"{name} {value * factor:.3g}" for name, value in figures.items())
    print(f"{title}: {cells}", flush=True)


def verdict(what: str, ratio: float, *, least: float = 0, most: float = float("inf")) -> None:
    target = f"at least {least:g}" if least else f"at most {most:g}"
    outcome = "met" if least <= ratio <= most else "MISSED"
    print(f"  {what}: {ratio:.2f} ({target}: {outcome})", flush=True)
