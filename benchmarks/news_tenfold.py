"""Write the news benchmark ten times over, as if from ten times as many places.

    python -m benchmarks.news_tenfold FOLDER

Each copy is moved round the calendar and has names of its own. Common words stay, so a query of common words has ten
times the matches.
"""

import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.news_data import DOCUMENTS, QUERIES

COPIES, COMMON_WORDS, DAYS = 10, 3000, 228


def bare(tokens):
    return pc.replace_substring_regex(pc.utf8_lower(tokens), r"['’]s|\PL", "")


def renamed(texts, common, copy):
    tokens = pc.utf8_split_whitespace(texts.combine_chunks())
    distinct = tokens.values.dictionary_encode()
    names = pc.replace_substring_regex(distinct.dictionary, r"(\pL)(\pL{3,})", rf"\1{'bcdfghjklm'[copy]}\2")
    words = pc.if_else(pc.is_in(bare(distinct.dictionary), common), distinct.dictionary, names)
    return pc.binary_join(pa.ListArray.from_arrays(tokens.offsets, words.take(distinct.indices)), " ")


def moved(column, copy):
    days = f"(date_diff('day', DATE '2023-01-01', {column}::DATE) + {copy * DAYS // COPIES}) % {DAYS}"
    return f"DATE '2023-01-01' + ({days})::INT + {column}::TIMESTAMP::TIME AS {column}"


def main(folder: Path) -> None:
    duckdb.sql("SET TimeZone = 'UTC'")
    documents = duckdb.read_json(list(map(str, DOCUMENTS))).to_arrow_table()
    queries = duckdb.read_csv(list(map(str, QUERIES))).filter("observed_at >= '2023-01-01'").to_arrow_table()
    counts = bare(pc.list_flatten(pc.utf8_split_whitespace(documents["title"]))).value_counts()
    common = counts.field("values").take(pc.top_k_unstable(counts.field("counts"), COMMON_WORDS))
    for copy in range(COPIES):
        texts = {name: renamed(documents[name], common, copy) for name in ("title", "snippet")}
        rows = pa.table({name: documents[name] for name in ("url", "published_at", "source")} | texts)
        changed = f"replace(url, '://', '://{copy}.') AS url, {moved('published_at', copy)}"
        selected = duckdb.from_arrow(rows).select(f"title, snippet, source, {changed}")
        selected.query("rows", f"COPY (FROM rows ORDER BY published_at) TO '{folder}/documents-{copy}.jsonl.gz'")
        rows = queries.drop_columns("query").append_column("query", renamed(queries["query"], common, copy))
        selected = duckdb.from_arrow(rows).select(f"query, rank, {moved('observed_at', copy)}")
        selected.write_csv(f"{folder}/queries-{copy}.csv.gz")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
