"""Printing. Text from queries and feeds stays text."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from io import TextIOWrapper
from typing import TextIO

import typer

from eventdetect.formats import plain

GAP = "  "
NARROWEST = 12  # A column is not cut below this.


@contextmanager
def data_output() -> Iterator[TextIO]:
    """Standard output for other programs: UTF-8 whatever the locale."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    yield sys.stdout
    sys.stdout.flush()  # Here Typer ends quietly if the reader has gone, as `head` does.


def say(text: str = "", bold: bool = False) -> None:
    _print(plain(text), bold)


def paragraph(parts: Sequence[str], between: str = " ", indent: int = 0) -> None:
    """Lines break only between parts."""
    text = between.join(part.replace(" ", "\xa0") for part in parts)
    for line in textwrap.wrap(text, min(shutil.get_terminal_size().columns, 120) - indent):
        say(" " * indent + line.replace("\xa0", " "))


def hint(text: str) -> None:
    """For the person, not for the pipe."""
    typer.echo(plain(text), err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, numbers to the right. On a terminal the longest texts are cut to fit; in a pipe, nothing is."""
    from rich.cells import cell_len, set_cell_size

    rows = list(rows)
    numeric = [any(type(row[n]) in (int, float) for row in rows) for n in range(len(header))]
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - len(GAP) * (len(header) - 1)
        # Ids and times are of no use unless whole.
        texts = [n for n, name in enumerate(header) if not name.endswith("id") and _is_text(rows, n)]
        while sum(widths) > room and texts and widths[widest := max(texts, key=widths.__getitem__)] > NARROWEST:
            widths[widest] -= 1

    def fit(text: str, width: int, right: bool) -> str:
        spare = width - cell_len(text)
        if spare < 0:
            return set_cell_size(text, width - 1) + "…"
        return " " * spare + text if right else text + " " * spare

    head, *body = (GAP.join(map(fit, line, widths, numeric)).rstrip() for line in lines)
    _print(head, bold=True)
    if body:
        _print("\n".join(body))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if value is None else plain(str(value))


def _is_text(rows: Sequence[Sequence[object]], column: int) -> bool:
    return any(isinstance(row[column], str) for row in rows)


def _print(text: str, bold: bool = False) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    text = text.encode(encoding, "replace").decode(encoding)
    typer.echo(typer.style(text, bold=True) if bold else text)
