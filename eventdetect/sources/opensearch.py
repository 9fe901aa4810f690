"""Searches of the user's own OpenSearch or Elasticsearch index."""

from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from msgspec import Struct, field

from eventdetect.slots import EPOCH
from eventdetect.sources.base import Context, Document, Found, SearchSource, Seconds, SourceError
from eventdetect.sources.replies import decode_json, without_markup

SPARE = 5  # Times as many results as are kept are asked for, since many may be copies.
MAX_RESULTS = 10_000  # The server refuses more.


class _Hit(Struct):
    fields: dict[str, Any] = field(name="_source", default={})
    sort: list[Any] = []


class _Hits(Struct):
    hits: list[_Hit]


class _Shards(Struct):
    total: int = 1
    failed: int = 0


class _Results(Struct):
    hits: _Hits
    timed_out: bool = False
    shards: _Shards = field(name="_shards", default_factory=_Shards)


class _Failure(Struct):
    error: dict[str, Any] | str


class OpenSearch(SearchSource, frozen=True, kw_only=True):
    index: str
    interval_seconds: Seconds = 0.05
    url_field: str = "url"
    title_field: str = "title"
    time_field: str = "published_at"
    snippet_field: str | None = None
    search_fields: tuple[str, ...] = ()  # By default, the title and the snippet.

    def default_name(self) -> str:
        return "opensearch"

    def search(self, context: Context, query: str, start: datetime, end: datetime) -> Found:
        size = min(SPARE * context.settings.news.profile_size, MAX_RESULTS)
        period = {"gte": start.isoformat(), "lt": end.isoformat(), "format": "strict_date_optional_time"}
        # Not query_string, which would read a searcher's "ac/dc" as syntax.
        words = {"query": query, "fields": self._searched(), "operator": "and", "type": "cross_fields"}
        match = {"bool": {"must": {"multi_match": words}, "filter": {"range": {self.time_field: period}}}}
        newest = [{self.time_field: {"order": "desc", "numeric_type": "date"}}]
        wanted = [name for name in (self.url_field, self.title_field, self.snippet_field) if name]
        hits = self._ask(context, {"size": size, "query": match, "sort": newest, "_source": wanted})
        documents = [self._document(hit) for hit in hits]
        if documents and not any(document.url and document.title for document in documents):
            raise SourceError(f"no hit has both {self.url_field} and {self.title_field}: set url_field and title_field")
        return Found(documents=documents, capped=len(hits) >= size)

    def check(self, context: Context) -> None:
        """A misspelt field matches nothing, and the server does not mind."""
        for name in (*self._searched(), self.time_field):
            exists = {"exists": {"field": name.partition("^")[0]}}
            if not self._ask(context, {"size": 1, "query": exists, "_source": False}):
                raise SourceError(f"no document in {self.index} has the field {name}")

    def _searched(self) -> list[str]:
        return list(self.search_fields) or [name for name in (self.title_field, self.snippet_field) if name]

    def _ask(self, context: Context, body: dict[str, Any]) -> list[_Hit]:
        reply = context.client.request(f"{quote(self.index, safe='*,')}/_search", json=body, accept=(200, 400, 404))
        if reply.status != 200:
            error = decode_json(reply, _Failure).error
            cause = (error.get("root_cause") or [error])[0].get("reason") if isinstance(error, dict) else error
            raise SourceError(f"HTTP {reply.status}: {cause}")
        results = decode_json(reply, _Results)
        if not results.shards.total:
            raise SourceError(f"no index matches {self.index}")
        if results.timed_out or results.shards.failed:
            raise SourceError("answered only in part: it timed out, or shards failed")
        return results.hits.hits

    def _document(self, hit: _Hit) -> Document:
        url, title, snippet = (_text(hit.fields, n) for n in (self.url_field, self.title_field, self.snippet_field))
        # The field is in whatever format was indexed, but its sort value is always milliseconds.
        published = EPOCH + timedelta(milliseconds=hit.sort[0]) if hit.sort and 0 < hit.sort[0] < 1e14 else None
        return Document(url, title, published, without_markup(snippet))


def _text(value: Any, path: str | None) -> str:
    """A field by its dotted name, whether the document nests it or not."""
    if isinstance(value, list):
        return _text(value[0], path) if value else ""
    if isinstance(value, dict) and path:
        head, _, rest = (path, "", "") if path in value else path.partition(".")
        return _text(value.get(head), rest)
    return value if isinstance(value, str) else ""
