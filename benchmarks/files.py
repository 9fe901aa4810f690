"""Processor time to import a click log, by how it is written, as a ratio to plain CSV with ISO times.

python -m benchmarks.files [ROWS]
"""

import sys
import tempfile
import time
from pathlib import Path

import duckdb

from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.settings.files import ReadOptions
from eventdetect.workspace import Workspace

LOG = """
SELECT hash(n) % 50000 AS user, 'query ' || hash(n, 1) % 200000 || ' words' AS query,
    '/p/' || hash(n, 2) % 9000 AS page, TIMESTAMP '2024-01-01' + to_seconds(hash(n, 3) % (90 * 86400)) AS time
FROM range($rows) AS numbers(n)
"""
ISO, CSV = "%Y-%m-%d %H:%M:%S", "FORMAT csv"
REQUEST = """concat(user, ' - - [', time, '] "GET /s?q=', replace(query, ' ', '+'), ' HTTP/1.1" 200 5 "-" "Firefox"')"""
# The time's format, the columns, DuckDB's options for writing, and ours for reading.
FORMS = {
    "ISO": (ISO, "*", CSV, ReadOptions()),
    "03/01/2024 14:30:00": ("%m/%d/%Y %H:%M:%S", "*", CSV, ReadOptions()),
    "3/1/24 2:30 PM": ("%-m/%-d/%y %-I:%M %p", "*", CSV, ReadOptions()),
    "--time-format": ("%y%m%d%H%M%S", "*", CSV, ReadOptions(time_format="%y%m%d%H%M%S")),
    "URL-encoded": (ISO, "* REPLACE (url_encode(query) AS query)", CSV, ReadOptions()),
    "totals": ("%Y-%m-%d", "* RENAME (user AS count)", CSV, ReadOptions(columns={"count": "count"})),
    "JSON Lines": (ISO, "*", "FORMAT json", ReadOptions()),
    "JSON document": (ISO, "*", "FORMAT json, ARRAY true", ReadOptions()),
    "access log": ("%d/%b/%Y:%H:%M:%S +0100", REQUEST, f"{CSV}, HEADER false, QUOTE ''", ReadOptions()),
}


def seconds(folder: Path, rows: int, form: str) -> float:
    time_format, columns, writing, options = FORMS[form]
    log = duckdb.sql(f"SELECT * REPLACE (strftime(time, '{time_format}') AS time) FROM ({LOG})", params={"rows": rows})
    log.query("log", f"COPY (SELECT {columns} FROM log) TO '{folder / 'log'}' ({writing})")
    stream = Workspace(Path(tempfile.mkdtemp(dir=folder))).stream()
    started = time.process_time()
    import_clicks(stream, [folder / "log"], options)
    return time.process_time() - started


def main(rows: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds(Path(folder), 1000, "ISO")  # Loads the libraries.
        times = {form: min(seconds(Path(folder), rows, form) for _ in range(3)) for form in FORMS}
    for form, taken in times.items():
        print(f"{form:22}{taken:6.2f} s {taken / times['ISO']:5.2f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
