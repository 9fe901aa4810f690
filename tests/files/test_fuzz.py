"""Damaged files are imported or refused in one line, and never end in a traceback."""

import gzip
import os
import random

from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection.importing import import_documents, import_queries
from eventdetect.errors import EventDetectError
from eventdetect.operations.import_pages import import_pages
from eventdetect.settings.files import ReadOptions
from eventdetect.workspace import Workspace
from tests.files.test_clicks import AOL, EVENTS, SEARCHES
from tests.files.test_importing import TRENDING
from tests.files.test_logs import CASES
from tests.files.test_reader import FORMS, json_lines


def with_columns(**columns):
    name = next(iter(columns))
    return lambda _, paths: import_clicks(Workspace().stream(name), paths, ReadOptions(columns=columns))


ROUNDS = int(os.environ.get("EVENTDETECT_FUZZ_ROUNDS", "60"))
DOCUMENTS = [{"url": "https://a.example/1?b=c", "title": "Dam", "published": "Wed, 13 Mar 2024 6:30 -0700"}] * 2
SEEDS = [
    *((import_queries, form) for form in [*FORMS.values(), TRENDING, TRENDING]),
    *((import_clicks, log) for log in [AOL, json_lines(SEARCHES + EVENTS)] * 4),
    *[(import_documents, json_lines(DOCUMENTS))] * 4,
    *((import_clicks, (CASES / name).read_bytes()) for name in ("access.log", "url-encoded.csv")),
    (import_documents, (CASES / "newsapi.json").read_bytes()),
    (import_queries, 'a,b,c,d,e,f\ndam,2 mil+,"6 de maio de 2024 às 18:50:00 UTC-3",,dam,./explore?q=dam'),
    (with_columns(session="idVisit"), (CASES / "matomo-visits.json").read_bytes()),
    (with_columns(count="Event count"), (CASES / "ga4-by-date.csv").read_bytes()),
    (with_columns(user="1", query="2", time="3"), AOL.partition("\n")[2]),
    (import_pages, "sku,name,link\n7,Kite,https://shop.example/7\n"),
]
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\n\r\0\xff\\{}[]:.-+/ 09eZ"),
    *(b"9" * 25, b"null", b"\\u0000", b"\\ud800", b"1e999", b"-infinity", b"0000", b"24:00", "٣\uffff\u2028".encode()),
]


def damaged(content, chance):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(content) + 1)
        piece = chance.choice([b"", chance.choice(PIECES), chance.choice(PIECES), chance.randbytes(1)])
        content[start : start + chance.choice([0, 0, len(piece), len(piece), 4, 30, len(content)])] = piece
    return gzip.compress(content, mtime=0) if chance.random() < 0.1 else content


def test_no_damage_ends_in_a_traceback(home, tmp_path):
    stream = Workspace().stream()
    messages = []
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        job, content = chance.choice(SEEDS)
        path = tmp_path / str(seed)
        path.write_bytes(damaged(content, chance))
        try:
            job(stream, [path])
        except EventDetectError as error:
            messages.append(str(error))
    assert 0 < len(messages) < ROUNDS
    assert all(message.startswith(str(tmp_path)) and message.isprintable() for message in messages)
