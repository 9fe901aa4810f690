"""`make airflow`: Postgres and Airflow on loopback, with the sample loaded, until Ctrl-C."""

import argparse
import math
import shlex
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from deploy.__main__ import log_in
from deploy.cluster import PARTS, Cluster
from deploy.postgres import free_port
from deploy.settings import PROJECT
from eventdetect.settings import FILE_NAME

PLACES = ("FOLDER", "POSTGRES", "API")
POSTGRES_PORT = 5433  # As in docker-compose.yaml.
POSTGRES_PORT_FILE = "postgres-port"
SETTINGS = """\
# Airflow's schedule runs every stream listed here. The sample's stream, `demo`, is left out: its data ends in 2024.
[streams.default]
sources = []  # Delete this line to follow today's searches and news.
"""


def serve(folder: Path, port: int, postgres_port: int) -> None:
    print("Starting Postgres and Airflow, which takes about a minute.", flush=True)
    with Cluster(folder, port, postgres_port=postgres_port) as cluster:
        settings = cluster.folder / "home" / FILE_NAME
        inbox = settings.parent / "inbox" / "default"
        for private in (settings.parent, inbox.parent, inbox):
            private.mkdir(mode=0o700, exist_ok=True)
        if not settings.exists():  # Without the file, the default stream would start asking live sources.
            settings.write_text(SETTINGS)
        cluster.run("eventdetect", "demo")
        (folder / POSTGRES_PORT_FILE).write_text(str(postgres_port))
        cluster.start_airflow([*PARTS, "triggerer"])  # No task needs it, but Airflow's home page is red without it.
        place = " ".join(f"DEPLOY_{n}={shlex.quote(cluster.variables[f'DEPLOY_{n}'])}" for n in PLACES)
        print(
            f"\nEvents            {cluster.url}/plugin/eventdetect",
            f"{log_in(cluster.deployment)}, at {cluster.variables['DEPLOY_POSTGRES']}",
            f"Settings          {settings}",
            f"Click logs        {inbox} (looked at every ten minutes)",
            f"Command line      {place} {sys.executable} -m deploy eventdetect events --stream demo",
            "\nCtrl-C stops everything, and keeps the data.",
            sep="\n",
            flush=True,
        )
        cluster.wait_until(lambda: False, seconds=math.inf)


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError):
        return False
    return True


def usual_postgres_port(folder: Path) -> int:
    """That of the last start, so that a BI tool finds the database again."""
    if (folder / POSTGRES_PORT_FILE).exists():
        return int((folder / POSTGRES_PORT_FILE).read_text())
    return POSTGRES_PORT if is_free(POSTGRES_PORT) else free_port()


def interrupt(*_: object) -> None:
    """Only the first signal counts, so that a second one cannot leave servers running."""
    on_stop(signal.SIG_IGN)
    raise KeyboardInterrupt


def on_stop(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--postgres-port", type=int)
    parser.add_argument("--folder", type=Path, default=PROJECT / ".airflow")
    options = parser.parse_args()
    postgres_port = options.postgres_port or usual_postgres_port(options.folder)
    for name, port in (("PORT", options.port), ("POSTGRES_PORT", postgres_port)):
        if not is_free(port):
            sys.exit(
                f"Cannot use port {port}. Stop what is using it, or choose another: make airflow {name}={port + 1}"
            )
    on_stop(interrupt)
    try:
        with suppress(KeyboardInterrupt):
            serve(options.folder, options.port, postgres_port)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
