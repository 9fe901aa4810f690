"""Timing fresh processes."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    gib: float

    def __add__(self, then: "Cost") -> "Cost":
        return Cost(self.seconds + then.seconds, max(self.gib, then.gib))

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gib:.2f} GiB"


def eventdetect(home: Path, *arguments, url: str = "", check: bool = True) -> Cost:
    return python(home, "-m", "eventdetect", *arguments, url=url, check=check)


def python(home: Path, *arguments, url: str = "", check: bool = True) -> Cost:
    """What it prints is left in `home / "output"`. A child's peak memory starts from its parent's: keep that small."""
    home.mkdir(exist_ok=True)
    environment = os.environ | {"EVENTDETECT_HOME": str(home), "EVENTDETECT_DB": url}
    with (home / "output").open("w") as output:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=output)
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if check and child.returncode:
        raise SystemExit(f"failed: {arguments}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 2**20)
