"""Erasing one user beside importing the clicks, each as a fresh process.

python -m benchmarks.forget [--rows 20000000]
"""

import argparse
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import clicks_log
from benchmarks.processes import eventdetect


def measured(what: str, home: Path, *arguments) -> float:
    """Prints what a command cost, and returns its processor time."""
    before, cost, after = os.times(), eventdetect(home, *arguments), os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{what}: {cost}, {seconds:.1f} s of processor time")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    with tempfile.TemporaryDirectory() as name:
        log, home, unread = (Path(name) / part for part in ("log.tsv", "home", "unread"))
        with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts from its parent's.
            pool.submit(clicks_log.write, log, parser.parse_args().rows).result()
        with log.open() as lines:
            _, user = next(lines), next(lines).split("\t")[0]
        importing = measured("import", home, "import", "clicks", log)
        shutil.copytree(home, unread)
        measured("eco", home, "eco")
        for what, place in (("before eco", unread), ("with its events found again", home)):
            seconds = measured(f"forget --user, {what}", place, "forget", "--user", user, "--yes")
            print(f"    {seconds / importing:.2f}x the import's processor time")
        print((home / "output").read_text().splitlines()[0])


if __name__ == "__main__":
    main()
