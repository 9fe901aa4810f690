"""The news benchmark in ../shared: its files, its labels and its scorer."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

from eventdetect.collection import importing
from eventdetect.workspace import Stream

SHARED = Path(__file__).parents[2] / "shared"
DOCUMENTS = sorted(SHARED.glob("data/news/documents-*.jsonl.gz"))
QUERIES = [SHARED / f"data/news/queries-{chart}.csv.gz" for chart in ("US", "GB")]
LABELS = sorted(SHARED.glob("data/news/labels/*.jsonl"))


def scorer(name: str = "score_news") -> ModuleType:
    if not LABELS:
        raise SystemExit("skipped: needs the real data in ../shared")
    if (folder := str(SHARED / "score")) not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(name)


def load(stream: Stream) -> None:
    importing.import_documents(stream, DOCUMENTS)
    importing.import_queries(stream, QUERIES)
