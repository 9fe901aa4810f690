"""The most that a file may hold. docs/limits.md states the same numbers."""

LINE_CHARACTERS = 1_000_000
JSON_DOCUMENT_BYTES = 250_000_000  # Unlike JSON Lines, a document is read whole.
COLUMNS = 2_000  # Or distinct keys of JSON records.
CELL_LINES = 1_000  # Of one quoted cell.
LINES_ABOVE_HEADER = 100
QUERY_CHARACTERS = 500
TEXT_CHARACTERS = 8_000
RANK = 2**31 - 1
VOLUME = 2**53  # Numbers are read as floats, which are exact up to here.
COUNT = 10**12  # Of one row of totals. Millions of them still add up within 64 bits.
SNIPPET_CHARACTERS = 2_000  # The rest is left out: some files hold whole articles.
QUERIES_IN_A_SLOT = 10_000
TRENDS = 50_000  # In one Trending Now export.
TREND_DAYS = 60
EXPANSION = 200  # How many times its own size a compressed file may unpack to. Real logs reach about 30.
FREE_EXPANSION_BYTES = 64 << 20
UNREADABLE_SHARE = 0.01  # Of a click log's rows.
