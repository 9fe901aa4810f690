"""Damaged files are imported or refused in one line, and never end in a traceback."""

import gzip
import os
import random

from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection.importing import import_documents, import_queries
from eventdetect.errors import EventDetectError
from eventdetect.workspace import Workspace
from tests.files.test_clicks import AOL, EVENTS, SEARCHES
from tests.files.test_importing import TRENDING
from tests.files.test_reader import FORMS, json_lines

ROUNDS = int(os.environ.get("EVENTDETECT_FUZZ_ROUNDS", "60"))
DOCUMENTS = [{"url": "https://a.example/1?b=c", "title": "Dam", "published": "Wed, 13 Mar 2024 6:30 -0700"}] * 2
SEEDS = [
    *((import_queries, form) for form in [*FORMS.values(), TRENDING, TRENDING]),
    *((import_clicks, log) for log in [AOL, json_lines(SEARCHES + EVENTS)] * 4),
    *[(import_documents, json_lines(DOCUMENTS))] * 4,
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
