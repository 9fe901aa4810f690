import csv
import gzip
import io
import json
import random
import unicodedata
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventdetect.errors import EventDetectError
from eventdetect.files import layouts, limits, opening, values
from eventdetect.files.layouts import Column, Layout
from eventdetect.files.reader import read
from eventdetect.settings.files import ReadOptions

CLEAN = 'observed_at,query,rank\n2024-03-13T07:20:00Z,"dam, burst",1\n2024-03-02T10:00:00Z,café,1200\n'
RECORDS = [
    {"observed_at": datetime(2024, 3, 13, 7, 20, tzinfo=UTC), "query": "dam, burst", "rank": 1},
    {"observed_at": datetime(2024, 3, 2, 10, tzinfo=UTC), "query": "café", "rank": 1200},
]


def json_lines(records):
    return "".join(json.dumps(record, default=str) + "\n" for record in records)


def parquet(records):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), file)
    return file.getvalue()


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved [copy]")

    def rows(content, layout=layouts.QUERIES, **options):
        path = folder / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        found = [row for table in read(path, layout, ReadOptions(**options)) for row in table.to_pylist()]
        return sorted(found, key=lambda row: row["row"])

    return rows


FORMS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1).rstrip(),
    "title": 'sep=,\nTop "queries", March\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "header in words": CLEAN.replace("observed_at,query,rank", "Observed At ,Search Term,POSITION"),
    "header repeated": CLEAN.replace(",1\n", ",1\nobserved_at,query,rank\n"),
    "semicolons": "time;query;rank;\n13.03.2024 07:20;dam, burst;1;\n02.03.2024 10:00;café;1 200;\n",
    "tabs": "time\tquery\trank\n1710314400\tdam, burst\t1.0\n1709373600000\tcafé\t1,200\n",
    "all quoted": '"time"\t"query"\t"rank"\n"3/13/24 7:20"\t"dam, burst"\t"1"\n"3/2/24 10:00"\t"café"\t"1.2K"\n',
    "spaces": CLEAN.replace("Z,", "Z, ").replace("dam, ", "dam,\u00a0\n\0"),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines": json_lines(RECORDS),
    "json array": json.dumps(RECORDS, default=str, indent=1),
    "json reply": json.dumps({"errors": [], "tags": ["a"], "response": {"results": RECORDS}}, default=str),
    "url-encoded": CLEAN.replace('"dam, burst"', "dam%2C+burst").replace("é", "%c3%a9"),
    "index dump": json_lines({"_id": 1, "_source": record} for record in RECORDS),
    "parquet": parquet(RECORDS),
    "gzipped parquet": gzip.compress(parquet(RECORDS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_result(rows, form):
    assert [{name: row[name] for name in RECORDS[0]} for row in rows(FORMS[form])] == RECORDS


def test_times_in_every_usual_spelling(rows):
    spellings = [
        "2024-03-13 14:30:00",
        "2024-03-13T14:30:00.999",
        "2024-03-13 14:30",
        "2024-03-13T13:30:00Z",
        "2024-03-13T19:00:00+05:30",
        "2024-03-13T08:30:00.000-0500",
        "2024-03-13 16:30:00 +03:00",
        "2024-03-13 13:30:00 UTC",
        "2024-03-13 02:30:00 PM",
        "2024/03/13 14:30:00",
        "20240313T133000Z",
        "20240313143000",
        "13/03/2024 14:30",
        "13-Mar-2024 2:30 pm",
        "13/Mar/2024:13:30:00 +0000",
        "Wed, 13 Mar 2024 13:30:00 GMT",
        "Wed, 13 Mar 2024 06:30:00 PDT",
        "March 13th, 2024 14:30",
        "March 13, 2024 at 7:00:00\u202fPM UTC+5:30",
        "13 March 2024 at 10:30:00 UTC-3",
        "1710336600",
        "1710336600.5",
        "1710336600000",
        "1710336600000000",
        "1710336600000000000",
    ]
    found = rows("time;query\n" + "".join(f"{time};{time}\n" for time in spellings), timezone="Europe/Paris")
    assert len(found) == len(spellings)
    assert [row["query"] for row in found if row["observed_at"] != datetime(2024, 3, 13, 13, 30, tzinfo=UTC)] == []


TIME_FORMATS = [
    f"{day}{clock}{zone}"
    for day in ("%Y-%m-%d ", "%Y/%m/%d ", "%d/%m/%Y ", "%d/%m/%y ", "%d.%m.%Y, ", "%a, %d %b %Y ", "%B %d, %Y at ")
    for clock in ("%H:%M:%S", "%H:%M:%S.%f", "%I:%M:%S %p")
    for zone in ("", " %z")
]


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_spellings_in_any_order_gives_the_same_times(rows, seed):
    chance, zone = random.Random(seed), ZoneInfo("Asia/Kolkata")
    moments = [datetime.fromtimestamp(chance.randrange(10**9, 17 * 10**8), zone) for _ in range(300)]
    formats = chance.sample(TIME_FORMATS, 12)
    text = "time;query\n" + "".join(f"{moment:{chance.choice(formats)}};a\n" for moment in moments)
    assert [row["observed_at"] for row in rows(text, timezone=zone.key, dates="day-first")] == moments


@pytest.mark.parametrize(
    ("text", "time_format"),
    [("240313143000", "%y%m%d%H%M%S"), ("13 o'clock 30, 2024.073Z", "%H o'clock %M, %Y.%j%z"), ("2024031314", None)],
)
def test_other_spellings_need_their_format(rows, text, time_format):
    [row] = rows(f"time;query\n{text};a\n", time_format=time_format, timezone="Europe/Paris")
    assert row["observed_at"] == datetime(2024, 3, 13, 13, 30 if time_format else 0, tzinfo=UTC)
    with pytest.raises(EventDetectError, match="is not written as %Y-%m"):
        rows(f"time;query\n{text};a\n", time_format="%Y-%m")
    with pytest.raises(EventDetectError, match="--time-format '%Q' has a code"):
        rows(f"time;query\n{text};a\n", time_format="%Q")


@pytest.mark.parametrize("header", ["", "observed_at,query,rank\n"])
def test_columns_may_be_given_by_their_places(rows, header):
    found = rows(header + CLEAN.partition("\n")[2], columns={"observed_at": "1", "query": "2", "rank": "3"})
    assert [{name: row[name] for name in RECORDS[0]} for row in found] == RECORDS


def test_a_day_dates_only_a_file_that_has_no_dates(rows):
    assert rows("query\ndam\n", day=date(2024, 3, 1))[0]["observed_at"] == datetime(2024, 3, 1, tzinfo=UTC)
    with pytest.raises(EventDetectError, match="--day is for a file with no dates"):
        rows(CLEAN, day=date(2024, 3, 1))


def test_signs_that_people_typed_are_not_url_decoded(rows):
    typed = ["c++", "50% off", "100%cashmere", "disney+", "dvd+r", "2 + 2", *["plain words"] * 40]
    found = rows("time,query\n" + "".join(f"2024-03-01,{query}\n" for query in [*typed, "c%2B%2B+book", "c++%20book"]))
    assert [row["query"] for row in found] == [*typed, "c++ book", "c++ book"]


@pytest.mark.parametrize(("order", "month"), [("day-first", 2), ("month-first", 1)])
def test_the_option_settles_day_and_month(rows, order, month):
    assert rows("date,query\n01/02/2024,a\n", dates=order)[0]["observed_at"].month == month


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_option_settles_the_encoding(rows, encoding):
    with pytest.raises(EventDetectError, match="--encoding"):
        rows(CLEAN.encode(encoding))
    assert rows(CLEAN.encode(encoding), encoding=encoding) == rows(CLEAN)


def test_quotation_marks_in_tsv_are_part_of_the_query(rows):
    queries = ["NA", "null", "007", "1923", '"a', "plain", 'b"', '"new york"', '"a" b', '5" nails', '"']
    assert [row["query"] for row in rows("time\tquery\n" + "".join(f"2024-03-01\t{q}\n" for q in queries))] == queries


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('a0,;"\n ').filter(str.strip), min_size=1, max_size=12), st.sampled_from(",;\t"), st.booleans())
def test_what_a_csv_writer_wrote_is_read_back_across_blocks(rows, titles, separator, quote_all):
    text, layout = io.StringIO(), Layout([Column("title"), Column("time", "time")])
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([("title", "time"), *((title, "2024-03-01") for title in titles)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "BLOCK", 60)
        patch.setattr(limits, "CELL_LINES", 1 + max(title.count("\n") for title in titles))
        assert [row["title"] for row in rows(text.getvalue(), layout)] == [" ".join(title.split()) for title in titles]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text("a é’\u0301\u212b\u1100\u1161", min_size=1))
def test_text_is_composed_and_has_single_spaces(cell):
    assert values.text(pa.array([cell])).to_pylist() == [unicodedata.normalize("NFC", " ".join(cell.split())) or None]


def test_json_keys_may_be_nested_or_come_late(rows, monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 60)
    records = [{"time": 1710336600, "what": {"words": "007"}}] * 3
    found = rows(json_lines([*records, records[0] | {"Rank": 2}]), columns={"query": "what.words"})
    assert [(row["query"], row["rank"]) for row in found] == [("007", None)] * 3 + [("007", 2)]


REFUSALS = {
    "empty": ("\n", "is empty"),
    "no column": ("time,words\n", "row 1: no column for the query among 'time', 'words'.*--column query=NAME"),
    "two columns": ("time,query,query\n", "two columns"),
    "not a time": (CLEAN + "\nTotal,,3\n", "row 5: observed_at 'Total' is not a time"),
    "no such day": (CLEAN + "2024-02-30,a,1\n", "row 4: .* is not a time"),
    "ambiguous zone": (CLEAN + "2024-03-01 10:00 IST,a,1\n", "row 4: .* is not a time"),
    "rounded epoch": (CLEAN + "1.71E+12,a,1\n", "row 4: .* is not a time"),
    "far future": (CLEAN + "2999-01-01,a,1\n", "row 4: .* is not in the years"),
    "day or month": ("date,query\n01/02/2024,a\n", "row 2: .*--dates day-first"),
    "both orders": ("date,query\n13/02/2024,a\n02/13/2024,a\n", "--dates"),
    "year or day": ("date,query\n24/01/13,a\n", "--dates"),
    "thousands or decimals": (CLEAN + "2024-03-01,a,1.200\n", "row 4: rank '1.200' is not a number"),
    "huge rank": (CLEAN + "2024-03-01,a,1e99\n", "row 4: rank '1e99' is above"),
    "no query": (CLEAN + "2024-03-01, ,1\n", "row 4: query is empty"),
    "long row": (CLEAN + "2024-03-01,a,1,b\n", "row 4: the header has 3 cells and this row has 4"),
    "short row": (CLEAN + "2024-03-01,a", "row 4: the header has 3 cells and this row has 2"),
    "open quote": (CLEAN + '2024-03-01,"a,1\n2024-03-01,b,1\n', "row 4: a quotation mark"),
    "quotes that pair up": (CLEAN + '2024-03-01,"a,1\n2024-03-01,b",1\n', "row 4: a quotation mark"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-9], "gzip file is cut off"),
    "damaged gzip": (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "gzip file is damaged"),
    "cut parquet": (parquet(RECORDS)[:-9], "Parquet file is cut off"),
    "workbook": (b"PK\x03\x04", "Excel workbook"),
    "cut document": (json.dumps(RECORDS, default=str, indent=1)[:-9], "row 10: the JSON is cut off"),
    "two lists": (json.dumps({"top": RECORDS, "rising": RECORDS}, default=str), "2 lists .*'top', 'rising'"),
    "deep document": ('{"a":' * 100_000, "nested too deeply"),
    "cut json": (json_lines(RECORDS)[:-5], "row 2: the line is not one JSON object"),
    "json object for text": ('{"time": 1710336600, "query": {"match": "a"}}', "row 1: query is an object"),
    "deep json": (json_lines(RECORDS) + '{"query":' + "[" * 100_000 + "]" * 100_000 + "}", "row 3: query is an object"),
    "long query": (CLEAN + f"2024-03-01,{'é' * 501},1\n", "row 4: .* longer than 500 characters"),
    "many keys": (json.dumps(dict.fromkeys(range(2001))), "more than 2,000 columns"),
    "long line": (CLEAN + "a" * 1_000_001, "row 4: the line is longer"),
}


@pytest.mark.parametrize("fault", REFUSALS)
def test_a_bad_file_gets_one_line_with_row_and_cause(rows, fault):
    content, message = REFUSALS[fault]
    with pytest.raises(EventDetectError, match=message) as refusal:
        rows(content)
    assert "\n" not in str(refusal.value)


def test_a_compression_bomb_is_refused(rows, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(EventDetectError, match="unpacks to more than 200 times"):
        rows(gzip.compress(CLEAN.encode() + b"\n" * (2 << 20)))
    repeated = pa.DictionaryArray.from_arrays(pa.repeat(0, 50_000), ["a" * 1_000_000])
    file = io.BytesIO()
    pq.write_table(pa.table({"time": repeated, "query": repeated}), file, store_schema=False)
    with pytest.raises(EventDetectError, match="unpacks to more than 200 times"):
        rows(file.getvalue())
