"""The orders in which participants meet conditions and topics."""

from typing import NamedTuple


class Cell(NamedTuple):
    """One task of a sequence. Both numbers count from 0."""

    condition: int
    topic: int


def williams(size: int) -> list[list[int]]:
    """Orders in which each item takes each place, and follows each other item, equally often.

    An odd number of items takes two squares, one the mirror of the other (Williams, 1949).
    """
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    square = [[(item + shift) % size for item in first] for shift in range(size)]
    return square + [row[::-1] for row in square] if size % 2 and size > 1 else square


def sequences(conditions: int, topics: int, within: bool) -> list[list[Cell]]:
    """Every order of conditions with every order of topics.

    Within subjects, each condition gets an equal run of consecutive tasks. Conditions vary
    fastest, so a grid that is filled from the top and only in part still balances them.
    """
    orders = williams(conditions) if within else [[each] for each in range(conditions)]
    return [
        [Cell(order[place * len(order) // topics], topic) for place, topic in enumerate(row)]
        for row in williams(topics)
        for order in orders
    ]
