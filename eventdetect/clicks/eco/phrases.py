"""The keywords and phrases of queries (section 5.1): synonyms, stems, stop words, and pairs of keywords."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from eventdetect.arrays import Array, changes, runs
from eventdetect.errors import EventDetectError
from eventdetect.queries import query_key
from eventdetect.settings.stream import StreamSettings
from eventdetect.text import UNSPACED, analyser

QUERY_BITS = 25
MOST_QUERIES = 1 << QUERY_BITS  # Distinct ones, in a month.
_MIX = np.uint64(0x9E3779B97F4A7C15)  # Odd, so a pair's key depends on the order of its words.


@dataclass(frozen=True)
class Keywords:
    """The keywords of many texts, in order: text `texts[n]` holds `vocabulary[words[n]]`."""

    texts: Array
    words: Array
    vocabulary: pa.Array


def keywords(texts: pa.Array, settings: StreamSettings) -> Keywords:
    language = analyser(settings.language)
    terms = language.terms(_with_synonyms(texts, settings.clicks.synonyms))
    owners = pc.list_parent_indices(terms).to_numpy().astype(np.int32)
    words, vocabulary = terms.values.indices.to_numpy(), terms.values.dictionary
    stop = pc.is_in(vocabulary, pa.array(language.stop_terms, pa.string())).to_numpy(zero_copy_only=False)[words]
    # "The Who" is nothing but stop words, and keeps them.
    kept = ~stop | (np.bincount(owners[~stop], minlength=len(texts)) == 0)[owners]
    return Keywords(owners[kept], words[kept], vocabulary)


def phrases(queries: pa.Array, settings: StreamSettings) -> tuple[Array, csr_array]:
    """Each keyword and each pair of neighbouring keywords: a key that is the same in any month, and who holds it."""
    if len(queries) > MOST_QUERIES:
        raise EventDetectError(f"a month has over {MOST_QUERIES:,} distinct queries: split the log into streams")
    found = keywords(queries, settings)
    pa.default_memory_pool().release_unused()  # Arrow keeps freed memory, and the next lines need the most.
    hashes = np.fromiter(map(xxh3_64_intdigest, found.vocabulary.cast(pa.binary()).to_pylist()), np.uint64)
    # The first row is for each word, and the second for it and the word before. Working in place saves much memory.
    pairs = hashes[np.stack([found.words, np.roll(found.words, 1)])]
    pairs[1] *= _MIX
    pairs[1] += pairs[0]
    # The top of each hash and the query's number share one integer, which sorts several times faster than two.
    pairs &= ~np.uint64(MOST_QUERIES - 1)
    pairs |= found.texts.view(np.uint32)
    # A number or a letter names nothing by itself, unless it is the whole query.
    vague = pc.match_substring_regex(found.vocabulary, r"^(\d+|[a-z])$").to_numpy(zero_copy_only=False)[found.words]
    is_first = changes(found.texts)
    pairs = pairs[np.stack([~vague | (is_first & np.roll(is_first, -1)), ~is_first])]
    del found
    pairs.sort()
    pairs = pairs[changes(pairs)]
    holders = pairs.astype(np.int32) & (MOST_QUERIES - 1)
    pairs >>= QUERY_BITS
    bounds = runs(pairs)
    return pairs[bounds[:-1]], csr_array(
        (np.ones(len(holders), bool), holders, bounds), (len(bounds) - 1, len(queries))
    )


def _with_synonyms(texts: pa.Array, synonyms: tuple[tuple[str, ...], ...]) -> pa.Array:
    """Write each synonym as the first of its group."""
    first = {query_key(phrase): query_key(group[0]) for group in synonyms for phrase in group}
    if not first:
        return texts
    any_of = "|".join(map(re.escape, sorted(first, key=len, reverse=True)))
    whole_words = re.compile(rf"(?<![^\W{UNSPACED}])(?:{any_of})(?![^\W{UNSPACED}])")
    holding = pc.match_substring_regex(texts, any_of)
    rewritten = [whole_words.sub(lambda match: first[match[0]], text) for text in texts.filter(holding).to_pylist()]
    return pc.replace_with_mask(texts, holding, pa.array(rewritten, pa.string()))
