"""A private Postgres server on loopback, run from the machine's own binaries."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def ending_of(log: Path, lines: int = 8) -> str:
    """For an error: a program that fails says why at the end of its log."""
    ending = log.read_text(errors="replace").splitlines()[-lines:] if log.exists() else []
    return "\n    ".join([f"{log} ends:", *ending]) if ending else ""


def binaries() -> Path:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    if found := shutil.which("pg_ctl"):
        return Path(found).resolve().parent
    if debian := list(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")):
        return max(debian, key=lambda path: float(path.parts[-3])).parent
    raise FileNotFoundError("Postgres is not installed: run `sh deploy/install.sh postgres`")


class Postgres:
    """A server whose files are in `folder`, made on first use. As a context manager, it runs for the block."""

    def __init__(self, folder: Path, password: str, port: int | None = None, durable: bool = True) -> None:
        self.port = port or free_port()
        self.url = f"postgresql://postgres:{password}@127.0.0.1:{self.port}/postgres"
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={durable}"
        self._account = _account()
        if self._account and not folder.exists():
            # That account may not be able to enter root's folders, so the files go where it can.
            folder.unlink(missing_ok=True)
            folder.symlink_to(tempfile.mkdtemp(prefix="eventdetect-postgres-", dir="/var/tmp"))
            os.chown(folder, self._account["user"], self._account["group"])
        folder.mkdir(mode=0o700, exist_ok=True)
        self.folder = folder.resolve()
        if not (self.folder / "data").exists():
            self._create(password)

    def start(self) -> None:
        self._run("pg_ctl", "start", "--log=log", "-o", self._options)

    def stop(self, mode: str = "fast") -> None:
        """The mode `immediate` is as good as a crash."""
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def restart(self, mode: str = "fast") -> None:
        self.stop(mode)
        self.start()

    def __enter__(self) -> "Postgres":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()

    def _create(self, password: str) -> None:
        with tempfile.NamedTemporaryFile("w", dir=self.folder) as file:
            print(password, file=file, flush=True)
            os.chown(file.name, self.folder.stat().st_uid, -1)
            log_in = ["--username=postgres", "--auth=scram-sha-256", f"--pwfile={file.name}"]
            self._run("initdb", *log_in, "--encoding=UTF8", "--no-locale", "--no-sync")

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(binaries() / program), f"--pgdata={self.folder / 'data'}", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False, **self._account)
        if done.returncode:
            raise ChildProcessError(f"{' '.join(done.stderr.split())} {ending_of(self.folder / 'log')}")


def _account() -> dict[str, Any]:
    """Whom to run the server as, since it refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    accounts = {account.pw_name: account for account in pwd.getpwall()}
    account = accounts.get("postgres") or accounts["nobody"]
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
