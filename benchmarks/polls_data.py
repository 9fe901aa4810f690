"""The polls benchmark in ../shared: ten countries' recorded polls of Google's present feed, and their labels."""

from benchmarks.news_data import SHARED
from eventdetect.collection.import_polls import import_polls
from eventdetect.workspace import Stream, Workspace

LANGUAGES = {
    "US": "en",
    "GB": "en",
    "CA": "en",
    "DE": "de",
    "FR": "fr",
    "ES": "es",
    "BR": "pt",
    "TR": "tr",
    "JP": "ja",
    "KR": "ko",
}
LABELS = sorted(SHARED.glob("data/polls/labels/*.jsonl"))


def polls(country: str):
    return SHARED / f"data/polls/polls-{country}.jsonl.gz"


def load(workspace: Workspace, country: str) -> Stream:
    stream = workspace.stream(country, language=LANGUAGES[country], sources=[])
    import_polls(stream, [polls(country)])
    return stream
