"""Makes first_release.tar.xz: made-up inputs, and a home and a Postgres database as commit 85d7496 stored them.

python -m tests.removal.first_release CHECKOUT POSTGRES_URL
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.conftest import empty_database
from tests.removal.homes import KEY, click_logs, news_files, save

ARCHIVE = Path(__file__).with_name("first_release.tar.xz")
IMPORTS = {
    "one": ["queries-0", "documents-0", "clicks-0", "clicks-1"],
    "many": ["queries-0", "queries-2", "documents-0", "documents-1"],
}
SEARCH = {"query_id": "q", "client_id": "ann", "user_query": "kites", "timestamp": "2024-05-01T10:00:00Z"}
CLICK = {"action_name": "click", "query_id": "q", "client_id": "ann", "timestamp": "2024-05-01T10:01:00Z"}
UBI = {"searches.ndjson": SEARCH, "events.ndjson": CLICK | {"event_attributes": {"object": {"object_id": "007"}}}}


def fill(checkout, folder, url):
    """Returns the exports."""
    variables = os.environ | {"PYTHONPATH": checkout, "EVENTDETECT_HOME": str(folder / "home"), "EVENTDETECT_DB": url}

    def run(stream, *arguments):
        command = [sys.executable, "-m", "eventdetect", *arguments, "--stream", stream]
        return subprocess.check_output(command, env=variables, cwd=folder / "home-files", text=True)

    for stream, names in IMPORTS.items():
        for name in names:
            run(stream, "import", name.split("-")[0], name)
        run(stream, "backfill")
    run("one", "eco")
    run("ubi", "import", "clicks", *UBI)
    return {f"{stream} {kind}": run(stream, "export", kind) for stream in IMPORTS for kind in ("news", "clicks")}


def main(checkout, server):
    with tempfile.TemporaryDirectory() as name, empty_database(server) as url:
        folder, files = Path(name), news_files(0) | click_logs(0)
        files["queries-2"] = files["queries-2"][:1]
        for name in {name for names in IMPORTS.values() for name in names}:
            save(folder / "home-files", name, files[name])
        for name, row in UBI.items():
            save(folder / "home-files", name, [row])
        (folder / "home").mkdir()
        (folder / "home/hash.key").write_text(KEY)
        (folder / "home/eventdetect.toml").write_text("[streams.one]\nsources = []\n[streams.many]\nsources = []\n")
        exports = fill(checkout, folder, "")
        assert fill(checkout, folder, url) == exports
        (folder / "exports.json").write_text(json.dumps(exports))
        dump = subprocess.check_output(["pg_dump", "--no-owner", "--rows-per-insert=1000", url], text=True)
        statements = (line for line in dump.splitlines(keepends=True) if not line.startswith("\\"))
        (folder / "postgres.sql").write_text("".join(statements))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for path in folder.iterdir():
                archive.add(path, path.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
