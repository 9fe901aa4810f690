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
from deploy.cluster import Cluster
from deploy.settings import PROJECT
from eventdetect.settings import FILE_NAME

PLACES = ("FOLDER", "POSTGRES", "API")
SETTINGS = """\
# Airflow's schedule runs every stream listed here. The sample's stream, `demo`, is left out: its data ends in 2024.
[streams.default]
sources = []  # Delete this line to follow today's searches and news.
"""


def serve(folder: Path, port: int) -> None:
    print("Starting Postgres and Airflow, which takes about a minute.", flush=True)
    with Cluster(folder, port) as cluster:
        settings = cluster.folder / "home" / FILE_NAME
        if not settings.exists():  # Without the file, the default stream would start asking live sources.
            settings.parent.mkdir(mode=0o700, exist_ok=True)
            settings.write_text(SETTINGS)
        cluster.run("eventdetect", "demo")
        cluster.start_airflow()
        place = " ".join(f"DEPLOY_{n}={shlex.quote(cluster.variables[f'DEPLOY_{n}'])}" for n in PLACES)
        print(
            f"\nEvents            {cluster.url}/plugin/eventdetect",
            f"{log_in(cluster.deployment)}, at {cluster.variables['DEPLOY_POSTGRES']}",
            f"Settings          {settings}",
            f"Command line      {place} {sys.executable} -m deploy eventdetect events --stream demo",
            "\nCtrl-C stops everything, and keeps the data.",
            sep="\n",
            flush=True,
        )
        cluster.wait_until(lambda: False, seconds=math.inf)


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
    parser.add_argument("--folder", type=Path, default=PROJECT / ".airflow")
    options = parser.parse_args()
    try:
        socket.create_server(("127.0.0.1", options.port)).close()
    except OSError as error:
        sys.exit(f"Cannot use port {options.port} ({error.strerror}). Choose another: make airflow PORT=8081")
    on_stop(interrupt)
    try:
        with suppress(KeyboardInterrupt):
            serve(options.folder, options.port)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
