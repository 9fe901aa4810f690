"""The detector's work on whole arrays gives what plain loops would, whatever else is worked on with it."""

import random
from collections import Counter

import msgspec
import numpy as np
import pyarrow as pa
import pytest

from eventdetect.collection.import_polls import import_polls
from eventdetect.collection.slots import with_queries
from eventdetect.news import batches
from eventdetect.news.online import detector, phrases
from eventdetect.news.online.index import Index, analyse
from eventdetect.news.online.matching import Matches, Queries
from eventdetect.news.online.vectors import Vectors, as_dict
from eventdetect.sample import polls as sample
from eventdetect.slots import number
from eventdetect.text import analyser
from eventdetect.workspace import Workspace
from tests.news.world import tangled

WORDS = ("the", "who", "down", "dam", "bora", "moon", "fest", "moonfest", "vs", "2024")


@pytest.mark.parametrize("seed", range(5))
def test_matching_is_that_of_a_plain_search(seed):
    chance, english = random.Random(seed), analyser("en")
    titles = [chance.choices(WORDS, k=chance.randrange(6)) for _ in range(60)]
    asked = [list(words) for words in sorted({tuple(chance.choices(WORDS, k=chance.randint(1, 3))) for _ in range(60)})]
    numbers = dict.fromkeys(("id", "slot", "published", "mangled"), range(len(titles)))
    texts = dict.fromkeys(("outlet", "snippet"), [""] * len(titles)) | {"title": list(map(" ".join, titles))}
    documents = pa.table(numbers | texts)
    index = Index([analyse(documents[:25], english), analyse(documents[25:], english)], english)
    found = Matches(Queries(list(map(" ".join, asked)), index, english), [], index)

    def holds(title, first, second, apart):
        return (first, second) in zip(title, title[apart:], strict=False)

    assert len(found.documents)
    for query, part in zip(asked, found.by_query.slices(), strict=True):
        is_stop = [word in english.stop_terms for word in query]
        needs = [phrases.ways_to_write(word, query) for word in phrases.required(query, is_stop)]
        needs += phrases.name_pairs(query, is_stop)
        met = [n for n, title in enumerate(titles) if all(any(holds(title, *way) for way in need) for need in needs)]
        assert found.documents[part].tolist() == met[::-1], query


@pytest.mark.parametrize("seed", range(5))
def test_vectors_add_and_multiply_as_dictionaries_do(seed):
    chance = np.random.default_rng(seed)
    rows, terms, weights = chance.integers([[5], [12], [9]], size=(3, 40))
    plain = [Counter() for _ in range(6)]  # The last stays empty.
    for row, term, weight in zip(rows, terms + 2**31, weights + 1, strict=True):
        plain[row][term] += weight
    vectors = Vectors(rows, terms + 2**31, weights + 1.0, 6)
    whole = Vectors.of(vectors.summed().packed())
    assert list(map(as_dict, whole.packed())) == plain
    assert whole.products(whole).tolist() == [[sum(a[term] * b[term] for term in a) for b in plain] for a in plain]
    heaviest = [list(as_dict(packed).values()) for packed in vectors.heaviest(3).packed()]
    assert heaviest == [sorted(vector.values(), reverse=True)[:3] for vector in plain]


def test_a_profile_is_the_same_to_the_last_bit_whichever_others_are_built_with_it(home, monkeypatch):
    polled, searched = (Workspace().stream(name, sources=[]) for name in ("polled", "searched"))
    import_polls(polled, [sample.write(home)])
    tangled(0, days=5).store(searched)

    def judged(stream, at_once):
        monkeypatch.setattr(detector, "PROFILES_AT_ONCE", at_once)
        with stream.database.read() as connection:
            known = with_queries(connection, stream.name)
            batch = batches.BatchReader(stream).read(connection, range(number(known.first), number(known.last) + 1))
        return msgspec.to_builtins(detector.judge(batch))

    for stream in polled, searched:
        assert len(together := judged(stream, 10_000)) > 5
        assert judged(stream, 1) == together
