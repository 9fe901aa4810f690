"""JSON records. A dotted name such as `user.id` reaches into an object."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect import engine
from eventdetect.files import json_document, opening
from eventdetect.files.batch import FileError, RawRows
from eventdetect.files.layouts import Layout
from eventdetect.settings.files import ReadOptions

_WRAPPER = "_source"  # A dump of an OpenSearch or Elasticsearch index puts each record under this key.
_NOT_AN_OBJECT = "the line is not one JSON object, as JSON Lines needs (jq -c . puts each on one line)"


def batches(path: Path, layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    pointers: dict[str, str] = {}  # Records need not all have the same keys, so any batch may add to these.
    dotted = [name for column in layout.columns for name in column.names(options.columns) if "." in name]
    is_document = json_document.is_one(path, options)
    with engine.connect() as duck:
        for batch in (
            json_document.records(path, layout, options) if is_document else opening.lines(path, options.encoding)
        ):
            batch.rows = batch.rows.filter(pc.match_substring_regex(batch.rows["line"], r"[^ \t]"))
            if not batch.rows.num_rows:
                continue
            duck.register("lines", batch.rows)
            pointers |= _keys(duck, "")
            if _WRAPPER in pointers:
                pointers |= _keys(duck, pointers[_WRAPPER])
            for name in dotted:
                outer, *inner = name.split(".")
                if outer in pointers:
                    pointers.setdefault(name, pointers[outer] + "".join(map(_step, inner)))
            header = list(pointers)
            if fault := layout.fault(header, options.columns):
                raise FileError(path, fault if header else _NOT_AN_OBJECT, batch.rows["row"][0].as_py())
            batch.names = {name: header[place] for name, place in layout.find(header, options.columns).items()}
            wanted = {name: pointers[key] for name, key in batch.names.items()}
            batch.rows = _extract(duck, wanted, layout, batch.unreadable)
            yield batch


def _keys(duck: duckdb.DuckDBPyConnection, pointer: str) -> dict[str, str]:
    """The keys of the objects at a JSON pointer, each with its own pointer."""
    found = duck.execute("SELECT DISTINCT unnest(try(json_keys(line, ?))) FROM lines ORDER BY 1", [pointer])
    return {key: pointer + _step(key) for (key,) in found.fetchall()}


def _step(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


def _extract(
    duck: duckdb.DuckDBPyConnection, pointers: dict[str, str], layout: Layout, unreadable: dict[int, str]
) -> pa.Table:
    parts = {
        column.name: pointers[column.name] + _step(column.part)
        for column in layout.columns
        if column.part and column.name in pointers
    }
    paths = [*pointers.values(), *parts.values()]
    each = ", ".join(f"cells[{place + 1}] AS cell_{place}" for place in range(len(paths)))
    # A list or an object would pass for text, so its type is checked wherever a value looks like one.
    table = duck.sql(
        f"""
        SELECT row, {each}, cells IS NULL OR NOT starts_with(ltrim(line), '{{') AS broken,
            CASE WHEN list_bool_or([starts_with(cell, '{{') OR starts_with(cell, '[') FOR cell IN cells])
            THEN json_type(line, $paths) END AS kinds
        FROM (SELECT *, try(json_extract_string(line, $paths)) AS cells FROM lines)
        """,
        params={"paths": paths},
    ).to_arrow_table()
    for row in table["row"].filter(table["broken"]).to_pylist():
        unreadable.setdefault(row, _NOT_AN_OBJECT)
    columns = {}
    for place, name in enumerate(pointers):
        cells, kinds = table[f"cell_{place}"], pc.list_element(table["kinds"], place)
        nested = pc.is_in(kinds, pa.array(["ARRAY"] if name in parts else ["ARRAY", "OBJECT"]))
        for row in table["row"].filter(nested).to_pylist():
            unreadable.setdefault(row, f"{name} is an object or a list: name a part with --column {name}=KEY.PART")
        if name in parts:
            part = table[f"cell_{len(pointers) + list(parts).index(name)}"]
            cells = pc.if_else(pc.equal(kinds, "OBJECT").fill_null(False), part, cells)
        columns[name] = cells
    return pa.table({"row": table["row"], **columns})
