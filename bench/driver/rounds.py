"""Interleaved rounds, so that a change in the machine's speed falls on every contender alike."""

import sys
from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeVar

Contender = TypeVar("Contender")
Result = TypeVar("Result")


def interleave(
    contenders: Sequence[Contender], rounds: int, measure: Callable[[Contender], Result]
) -> list[list[Result]]:
    """For each contender, its result in each round. The first to run changes every round."""
    results: list[list[Result]] = [[] for _ in contenders]
    for number in range(rounds):
        for turn in range(len(contenders)):
            index = (number + turn) % len(contenders)
            results[index].append(measure(contenders[index]))
    return results


def medians(
    contenders: Sequence[Contender], rounds: int, measure: Callable[[Contender], Sequence[float]]
) -> list[list[float]]:
    """For each contender, the median of each figure."""
    results = interleave(contenders, rounds, measure)
    return [[median(figure) for figure in zip(*runs)] for runs in results]


class Table:
    """A Markdown table, printed a row at a time."""

    def __init__(self, title: str, headings: Sequence[str]) -> None:
        self.widths = [max(len(heading), 8) for heading in headings]
        self.widths[0] = max(self.widths[0], 24)
        print(f"\n{title}\n")
        self.row(*headings)
        self.row("-" * self.widths[0], *("-" * (width - 1) + ":" for width in self.widths[1:]))

    def row(self, label: str, *cells: str) -> None:
        padded = [cell.rjust(width) for cell, width in zip(cells, self.widths[1:])]
        print("| " + " | ".join([label.ljust(self.widths[0]), *padded]) + " |")
        sys.stdout.flush()
