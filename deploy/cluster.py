"""A whole deployment as processes on loopback: what Docker Compose does, without Docker."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import psutil

from deploy.__main__ import is_healthy
from deploy.postgres import Postgres, ending_of, free_port
from deploy.settings import PROJECT, Deployment

PARTS = ("api-server", "scheduler", "dag-processor")
START_SECONDS = 300
STOP_SECONDS = 15


class Cluster:
    """Keeps its state in `folder`. As a context manager, it runs Postgres and stops whatever else was started."""

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        variables: Mapping[str, str] = os.environ,
        postgres_port: int | None = None,
    ) -> None:
        self.folder = folder.absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.variables = {
            **variables,
            "DEPLOY_FOLDER": str(self.folder),
            "DEPLOY_API": f"127.0.0.1:{port or free_port()}",
            "PYTHONPATH": str(PROJECT),
        }
        self.url = f"http://{self.variables['DEPLOY_API']}"
        self.deployment = Deployment(self.variables)
        self.deployment.make_secrets()
        self.postgres = Postgres(self.folder / "postgres", self.deployment.secret("postgres"), postgres_port)
        self.variables["DEPLOY_POSTGRES"] = f"127.0.0.1:{self.postgres.port}"
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self.postgres)
            stack.callback(lambda: self.stop(*self.processes))
            self.run("prepare")
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def start_airflow(self, parts: Sequence[str] = PARTS) -> None:
        for part in parts:
            self.start(part, part)
        self.wait_until(lambda: all(is_healthy(self.deployment, part) for part in parts))

    def start(self, name: str, *command: str) -> None:
        """Run a command of the start-up script in the background."""
        with self.log(name).open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "deploy", *command],
                env=self.variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches only us, and we stop things in order.
            )

    def run(self, *command: str) -> None:
        """Run a command of the start-up script to its end."""
        name = command[0]
        self.start(name, *command)
        self.processes[name].wait()
        if self.processes.pop(name).returncode:
            raise ChildProcessError(f"{name} failed. {ending_of(self.log(name))}")

    def stop(self, *names: str, how: signal.Signals = signal.SIGTERM) -> None:
        """End these, and all that they started: tasks leave their parent's process group."""
        started = [self.processes.pop(name) for name in names]
        parents = [psutil.Process(process.pid) for process in started if process.poll() is None]
        family = [member for parent in parents for member in (parent, *parent.children(recursive=True))]
        for next_signal in (how, signal.SIGKILL):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.send_signal(next_signal)
            _, family = psutil.wait_procs(family, timeout=STOP_SECONDS)
        for process in started:
            process.wait()

    def wait_until(self, condition: Callable[[], object], seconds: float = START_SECONDS) -> None:
        """Fails as soon as a process has died."""
        deadline = time.monotonic() + seconds
        while not condition():
            for name, process in self.processes.items():
                if process.poll() is not None:
                    raise ChildProcessError(f"{name} stopped. {ending_of(self.log(name))}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"still waiting after {seconds:.0f} s: see the logs in {self.folder}")
            time.sleep(0.5)

    def log(self, name: str) -> Path:
        return self.folder / f"{name}.log"
