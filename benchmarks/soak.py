"""Kills commands at random moments, and checks that nothing is lost, doubled or half done.

    python -m benchmarks.soak [--kills 100] [--seed 1] [--signal KILL]

Half of the kills are on SQLite and half on a Postgres server of its own. The tests use the same pieces.
"""

import argparse
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
import sqlalchemy as sa

from deploy.postgres import Postgres
from eventdetect import cli
from eventdetect.sample import clicks, news

# Commands start from a process that has the libraries loaded, so that kills land in the work and not in imports.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "alembic.command",
        "pandas",
        "eventdetect.clicks.eco.months",
        "eventdetect.operations.demo",
        "eventdetect.operations.backfill",
        "eventdetect.removal.forget",
        __name__,
    ]
)
EMPTYING = "forget stream"  # The step before which the exports are compared.


def steps(folder: Path) -> dict[str, list[str]]:
    """Each step's command, from an empty home to the events of the synthetic samples."""
    queries, documents = news.write(folder)
    return {
        "migration": ["events"],
        "queries": ["import", "queries", str(queries)],
        "documents": ["import", "documents", str(documents)],
        "clicks": ["import", "clicks", str(clicks.write(folder))],
        "backfill": ["backfill"],
        "rebuild": ["backfill", "--redo"],
        "eco": ["eco"],
    }


def forgetting_steps(folder: Path) -> dict[str, list[str]]:
    """What follows `steps`: each form of `forget`, down to an empty home."""
    extra = folder / "extra-queries.csv"
    extra.write_text("".join((folder / "queries.csv").read_text().splitlines(keepends=True)[::2]) + "2024-02-20,x,1,\n")
    return {
        "overlap": ["import", "queries", str(extra)],
        "forget file": ["forget", "--file", str(folder / "queries.csv"), "--yes"],
        "forget user": ["forget", "--user", "user42", "--yes"],
        "forget period": ["forget", "--before", "2024-03-08", "--yes"],
        EMPTYING: ["forget", "--everything", "--yes"],
    }


@dataclass
class Command:
    process: multiprocessing.Process
    output: Path

    def send(self, number: int) -> None:
        if self.process.is_alive():
            os.kill(self.process.pid, number)

    def finish(self) -> tuple[int, str]:
        """The exit code, and all that it printed."""
        self.process.join(120)
        if self.process.is_alive():
            self.process.kill()
            raise TimeoutError(self.output.read_text())
        return self.process.exitcode, self.output.read_text()


@dataclass
class Site:
    """A home folder and its database."""

    home: Path
    url: str = ""

    def __post_init__(self) -> None:
        self.home.mkdir(exist_ok=True)
        (self.home / "eventdetect.toml").write_text("[streams.default]\nsources = []\n")

    def start(self, arguments: list[str], most_bytes: int = resource.RLIM_INFINITY) -> Command:
        """`most_bytes` is the size past which no file can grow, as on a full disk."""
        with tempfile.NamedTemporaryFile(dir=self.home.parent, suffix=".out", delete=False) as output:
            ready = PROCESSES.Event()
            process = PROCESSES.Process(target=self._main, args=(arguments, output.name, most_bytes, ready))
        process.start()
        ready.wait(60)
        return Command(process, Path(output.name))

    def _main(self, arguments: list[str], output: str, most_bytes: int, ready) -> None:
        os.environ.update(EVENTDETECT_HOME=str(self.home), EVENTDETECT_DB=self.url)
        for descriptor in (1, 2):
            os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), descriptor)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, resource.RLIM_INFINITY))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.argv = ["eventdetect", *arguments]
        ready.set()
        try:
            cli.main()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # A forked process skips the exit hook that does this.

    def run(self, arguments: list[str]) -> str:
        code, output = self.start(arguments).finish()
        assert code == 0, output
        return output

    def exports(self) -> list[str]:
        return [self.run(["export", kind]) for kind in ("news", "clicks")]

    def sizes(self) -> dict[str, int]:
        """The number of rows in each table of inputs or results."""
        url = self.url.replace("postgresql:", "postgresql+psycopg2:") or f"sqlite:///{self.home}/eventdetect.sqlite"
        isolation = "REPEATABLE READ" if self.url else "SERIALIZABLE"
        with sa.create_engine(url, poolclass=sa.NullPool, isolation_level=isolation).connect() as connection:
            names = set(sa.inspect(connection).get_table_names()) - {"facts"}
            return {name: connection.scalar(sa.text(f"SELECT count(*) FROM {name}")) for name in names}

    def click_files(self) -> dict[str, int]:
        """The number of rows on disk for each month, whether or not the database names them."""
        rows: Counter[str] = Counter()
        for path in self.home.rglob("*.parquet"):
            rows[path.name[: len("2024-03")]] += pq.read_metadata(path).num_rows
        return rows


@dataclass
class Undisturbed:
    """What the steps take and give when nothing goes wrong."""

    steps: dict[str, list[str]]
    seconds: dict[str, float]
    sizes: dict[str, dict[str, int]]
    click_files: dict[str, dict[str, int]]
    exports: list[str]

    @classmethod
    def at(cls, site: Site, steps: dict[str, list[str]]) -> "Undisturbed":
        seconds, sizes, click_files, exports = {}, {}, {}, None
        for step, arguments in steps.items():
            exports = site.exports() if step == EMPTYING else None
            command, started = site.start(arguments), time.monotonic()
            code, output = command.finish()
            assert code == 0, output
            seconds[step], sizes[step] = time.monotonic() - started, site.sizes()
            click_files[step] = site.click_files()
        return cls(steps, seconds, sizes, click_files, exports or site.exports())

    def recover(self, site: Site, step: str, before: dict[str, int]) -> None:
        """After a step has been cut short, check that it stored all or nothing, and run it again."""
        if step != "backfill":  # Which commits each batch of slots.
            assert site.sizes() in (before, self.sizes[step]), f"{step} is half done"
        code, output = site.start(self.steps[step]).finish()
        assert code == 0 or (step == "forget file" and "has not been imported" in output), output
        assert site.sizes() == self.sizes[step], f"{step} lost or doubled rows"
        assert site.click_files() == self.click_files[step], f"{step} lost or left click files"

    def disturb(self, site: Site, number: int, chance: random.Random) -> list[str]:
        """Run every step with a signal at a random moment, and return those that it cut short."""
        stopped = []
        for step, arguments in self.steps.items():
            assert step != EMPTYING or site.exports() == self.exports
            before, command = site.sizes(), site.start(arguments)
            time.sleep(chance.uniform(0.02, self.seconds[step]))
            command.send(number)
            code, output = command.finish()
            assert code in (0, -number, 128 + number), output
            assert "Traceback" not in output, output
            stopped += [step] if code else []
            self.recover(site, step, before)
        assert EMPTYING in self.steps or site.exports() == self.exports
        assert not list(site.home.rglob(".unfinished-*"))
        return stopped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--signal", choices=["KILL", "INT"], default="KILL")
    options = parser.parse_args()
    chance, number = random.Random(options.seed), signal.Signals[f"SIG{options.signal}"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        undisturbed = Undisturbed.at(Site(folder / "undisturbed"), steps(folder) | forgetting_steps(folder))
        with Postgres(folder / "postgres", "soak", durable=False) as server:
            engine = sa.create_engine(server.url.replace("postgresql:", "postgresql+psycopg2:"), poolclass=sa.NullPool)
            for database, url in (("SQLite", ""), ("Postgres", server.url)):
                kills: Counter[str] = Counter()
                started = time.monotonic()
                while kills.total() < options.kills / 2:
                    kills.update(undisturbed.disturb(Site(folder / "home", url), number, chance))
                    shutil.rmtree(folder / "home")
                    with engine.begin() as connection:
                        connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
                seconds = time.monotonic() - started
                print(f"{database}: the same exports after {kills.total()} kills in {seconds:.0f} s: {dict(kills)}")
        shutil.rmtree(server.folder)


if __name__ == "__main__":
    main()
