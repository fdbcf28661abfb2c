"""Numbered strings in flat arrays, so that a million of them open without being read."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy import ndarray

from search.engine.jit import inline, kernel
from search.errors import Refusal

END = -1  # stands for the end of a text in a stream of numbers


class Strings:
    """Distinct strings: UTF-8 `data` with a NUL after each, and a hash table of their numbers."""

    def __init__(self, data: ndarray, starts: ndarray, slots: ndarray) -> None:
        self.data, self.starts, self.slots = data, starts, slots

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        data = encode(strings)
        if np.count_nonzero(data == 0) != len(strings):
            raise Refusal("An id cannot hold a NUL character.")
        return cls.unpack(data)

    @classmethod
    def unpack(cls, data: ndarray) -> Self:
        starts = np.concatenate(([0], np.flatnonzero(data == 0) + 1))
        table = cls(data, starts, _empty_slots(len(starts)))
        repeat = _fill(data, starts, len(table), table.slots)
        if repeat >= 0:
            raise Refusal(f"The id “{table[repeat]}” is used twice.")
        return table

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> str:
        return self.data[self.starts[number] : self.starts[number + 1] - 1].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        return iter(decode(self.data))

    def __contains__(self, string: str) -> bool:
        return bool(self.find([string])[0] >= 0)

    def take(self, numbers: ndarray) -> list[str]:
        return decode(_gather(self.data, self.starts, numbers.astype(np.int32, copy=False)))

    def find(self, strings: Sequence[str]) -> ndarray:
        """Each string's number, or -1."""
        text = "\0".join([string.replace("\0", "\1") for string in strings] + [""])
        return _find(
            text.encode("utf-8", "replace"), len(strings), self.data, self.starts, self.slots
        )


class Numbering:
    """Numbers the distinct chunks of texts in the order in which they are first met."""

    def __init__(self, separators: ndarray) -> None:
        self.separators = separators  # which of the 256 bytes end a chunk
        self.size = 0
        self.data = np.zeros(0, np.uint8)
        self.starts = np.zeros(1, np.int64)
        self.slots = _empty_slots(0)
        # Chunks of up to 8 bytes, spelt as one integer, and their numbers. Most are found here.
        self.recent = np.zeros((1 << 15, 2), np.int64)

    def add(self, texts: Sequence[str]) -> tuple[ndarray, list[str]]:
        """The texts as one stream of chunk numbers, and the chunks that are new."""
        text = encode([text.replace("\0", " ") for text in texts])
        known, most = self.size, self.size + len(text) // 2 + 1
        self.data = grown(self.data, self.starts[known] + len(text))
        self.starts = grown(self.starts, most + 1)
        if len(self.slots) <= most or len(self.slots) < 3 * known:
            self.slots = _empty_slots(most)
            _fill(self.data, self.starts, known, self.slots)
        stream, self.size = _number(
            text, self.separators, self.data, self.starts, known, self.slots, self.recent
        )
        return stream, decode(self.data[self.starts[known] : self.starts[self.size]])


def encode(strings: Sequence[str]) -> ndarray:
    return np.frombuffer(bytearray("\0".join([*strings, ""]), "utf-8", "replace"), np.uint8)


def decode(data: ndarray) -> list[str]:
    return data.tobytes().decode().split("\0")[:-1]


def grown(array: ndarray, size: int) -> ndarray:
    """The array, padded with zeros if it is shorter than `size`."""
    return array if len(array) >= size else np.pad(array, (0, 2 * size - len(array)))


def _empty_slots(strings: int) -> ndarray:
    return np.full(2 << strings.bit_length(), -1, np.int32)


@inline
def _slot(
    text: ndarray | bytes, start: int, end: int, data: ndarray, starts: ndarray, slots: ndarray
) -> int:
    """The slot that holds text[start:end], or the empty one where it belongs."""
    code = np.uint64(14695981039346656037)  # FNV-1a
    for i in range(start, end):
        code = (code ^ np.uint64(text[i])) * np.uint64(1099511628211)
    mask = len(slots) - 1
    # One more mixing step, or ids that differ only in their last digit would crowd together.
    slot = int(np.int64(code * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32))) & mask
    while slots[slot] >= 0:
        other = starts[slots[slot]]
        if starts[slots[slot] + 1] - other - 1 == end - start:
            same = 0
            while same < end - start and data[other + same] == text[start + same]:
                same += 1
            if same == end - start:
                break
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(data: ndarray, starts: ndarray, size: int, slots: ndarray) -> int:
    for number in range(size):
        slot = _slot(data, starts[number], starts[number + 1] - 1, data, starts, slots)
        if slots[slot] >= 0:
            return number
        slots[slot] = number
    return -1


@kernel
def _find(text: bytes, size: int, data: ndarray, starts: ndarray, slots: ndarray) -> ndarray:
    numbers = np.empty(size, np.int32)
    start = found = 0
    for end in range(len(text)):
        if text[end] == 0:
            numbers[found] = slots[_slot(text, start, end, data, starts, slots)]
            start, found = end + 1, found + 1
    return numbers


@kernel
def _gather(data: ndarray, starts: ndarray, numbers: ndarray) -> ndarray:
    size = 0
    for number in numbers:
        size += starts[number + 1] - starts[number]
    text = np.empty(size, np.uint8)
    size = 0
    for number in numbers:
        for i in range(starts[number], starts[number + 1]):
            text[size] = data[i]
            size += 1
    return text


@kernel
def _number(
    text: ndarray,
    separators: ndarray,
    data: ndarray,
    starts: ndarray,
    size: int,
    slots: ndarray,
    recent: ndarray,
) -> tuple[ndarray, int]:
    stream = np.empty(len(text), np.int32)
    start = length = spelling = 0
    for end in range(len(text)):
        if not separators[text[end]]:
            spelling = spelling << 8 | text[end]
            continue
        if end > start:
            memo = spelling * 0x1E3779B97F4A7C15 >> 40 & len(recent) - 1
            if end - start > 8 or recent[memo, 0] != spelling:
                slot = _slot(text, start, end, data, starts, slots)
                if slots[slot] < 0:
                    for i in range(end - start):
                        data[starts[size] + i] = text[start + i]
                    starts[size + 1] = starts[size] + end - start + 1
                    slots[slot] = size
                    size += 1
                recent[memo, 0], recent[memo, 1] = spelling * (end - start <= 8), slots[slot]
            stream[length] = recent[memo, 1]
            length += 1
        if text[end] == 0:
            stream[length] = END
            length += 1
        start, spelling = end + 1, 0
    return stream[:length], size
