"""Printing. Text from queries and feeds stays text."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from io import StringIO, TextIOWrapper
from typing import Literal, TextIO

import typer

from eventdetect.formats import plain
from eventdetect.wording import count

Side = Literal["left", "right"]


class Figure(str):
    """A number in words, such as 20K+. It is set to the right and never cut."""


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
    for line in textwrap.wrap(text, min(shutil.get_terminal_size().columns, 120) - indent, break_on_hyphens=False):
        say(" " * indent + line.replace("\xa0", " "))


def hint(text: str) -> None:
    """For the person, not for the pipe."""
    typer.echo(plain(text), err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], notes: Sequence[str] = ()) -> None:
    """Aligned columns, numbers to the right. On a terminal the longest texts are cut to fit; in a pipe, nothing is.

    `notes` has a text for each row, to go on a line of its own below it.
    """
    rows = list(rows)
    kinds = [{type(row[n]) for row in rows} for n in range(len(header))]
    sides: list[Side] = ["right" if kind & {int, float, Figure} else "left" for kind in kinds]
    cells = [[_cell(value) for value in row] for row in rows]
    if sys.stdout.isatty():
        # Ids, times and numbers are of no use unless whole.
        may_cut = [str in kind and not name.endswith("id") for name, kind in zip(header, kinds, strict=True)]
        drawn = _fitted(header, cells, sides, may_cut)
    else:
        from tabulate import tabulate  # Rich would take minutes over a long list.

        drawn = tabulate(cells, header, "plain", colalign=sides, disable_numparse=True, preserve_whitespace=True)
    head, *body = (line.rstrip() for line in drawn.splitlines())
    _print(head, bold=True)
    if notes:
        body = [f"{line}\n    {plain(note)}" for line, note in zip(body, notes, strict=True)]
    if body:
        _print("\n".join(body))


def is_narrower(columns: int) -> bool:
    return sys.stdout.isatty() and shutil.get_terminal_size().columns < columns


def section(rows: Sequence[Mapping[str, object]], /, **titles: str) -> None:
    """Some columns of these rows, each under its title, after an empty line. No rows print nothing."""
    if rows:
        say()
        table(list(titles.values()), ([row[name] for name in titles] for row in rows))


def more(left: int, noun: str) -> None:
    if left:
        say(f"and {count(left, f'more {noun}')}: --limit 0 shows all")


def _fitted(header: Sequence[str], cells: list[list[str]], sides: list[Side], may_cut: list[bool]) -> str:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    one_line = partial(Text, no_wrap=True, overflow="ellipsis")
    columns = (
        Column(one_line(name), justify=side, no_wrap=not cut)
        for name, side, cut in zip(header, sides, may_cut, strict=True)
    )
    drawn, console = Table(*columns, box=None, pad_edge=False), Console(file=StringIO(), color_system=None)
    for row in cells:
        drawn.add_row(*map(one_line, row))
    console.width = shutil.get_terminal_size().columns
    with console.capture() as captured:
        console.print(drawn)
    return captured.get()


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if value is None else plain(str(value))


def _print(text: str, bold: bool = False) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    text = text.encode(encoding, "replace").decode(encoding)
    typer.echo(typer.style(text, bold=True) if bold else text)
