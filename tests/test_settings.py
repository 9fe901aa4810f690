import re
import stat
from pathlib import Path

import msgspec
import pytest

from eventdetect import sources
from eventdetect.errors import EventDetectError
from eventdetect.settings import Settings
from eventdetect.settings.stream import StreamSettings
from eventdetect.workspace import Workspace

DOCS = Path(__file__).parents[1] / "docs"


def load(home, text):
    (home / "eventdetect.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return Workspace().settings


def source(fields):
    return f"[streams.a]\nsources = [{{ {fields} }}]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[stream.a]", "stream: unknown key: did you mean streams?"),
        ("language = 'de'", "language: unknown key: it belongs under [streams.NAME]"),
        ("[streams]\nlanguage = 'de'", "streams.language: expected a table"),
        ("[[streams]]", "streams: expected a table, got a list"),
        ("[streams.a]\n[streams.b]\nTimeZone = 'UTC'", "streams.b.TimeZone: unknown key: did you mean timezone?"),
        ("[streams.a]\ntimezone = 'Paris'", "streams.a.timezone: 'Paris' is not a name such as"),
        ("[streams.a]\nlanguage = 'xx'", "streams.a.language: 'xx' is not one of"),
        ("[streams.a]\nignore_queries = 'a'", "streams.a.ignore_queries: expected a list, got text in quotes"),
        ("[streams.a]\nown_domains = ['https://a.example/']", "streams.a.own_domains: 'https://a.example/' is not a"),
        ("[streams.a]\nwebhook = 'a.example/SECRET'", "streams.a.webhook: expected an address"),
        ("[streams.a]\ns_min = 1", "streams.a.s_min: unknown key: it belongs under [streams.NAME.news]"),
        ("[streams.a]\nnews = 1", "streams.a.news: expected a table"),
        ("[streams.a.news]\nsmin = 1", "streams.a.news.smin: unknown key: did you mean s_min?"),
        ("[streams.a.news]\ns_min = inf", "streams.a.news.s_min: expected a finite number"),
        ("[streams.a.news]\npreset = 'paper_news'", "did you mean paper-news?"),
        ("[streams.a.clicks]\nalpha = 45", "streams.a.clicks.alpha: expected a number <= 1"),
        ("[streams.a.inbox]\ntimezone = 'x'", "streams.a.inbox: timezone 'x' is not a name"),
        ("[streams.a.beats.b]\nanny = ['a']", "streams.a.beats.b.anny: unknown key: did you mean any?"),
        ("[[streams.a.webhooks]]\nurl = 'SECRET'\nbeet = 'b'", "streams.a.webhooks[0].beet: unknown key"),
        ("[streams.'../a']", "streams: a stream's name is up to 40 letters"),
        ('[streams.a]\n"a\\nb" = 1', "unknown key"),
        (source("geo = 'US'"), "streams.a.sources[0].type: every source needs one"),
        (source("type = 'gdlet'"), "did you mean gdelt?"),
        (source("type = 'no_such_package:Source'"), "cannot import"),
        (source("type = 'pathlib:Path'"), "is not a LiveSource"),
        (source("type = 'google-trends', goe = 'US'"), "sources[0].goe: unknown key: did you mean geo?"),
        (source("type = 'google-trends', geo = 'UK'"), "sources[0].geo: the United Kingdom is GB"),
        (source("type = 'google-trends', url = ''"), "sources[0].url: expected an address"),
        (source("type = 'feed'"), "sources[0].url: expected an address"),
        (source("type = 'feed', url = 'file:///SECRET'"), "sources[0].url: expected an address"),
        (source("type = 'opensearch', url = 'http://localhost'"), "sources[0]: index is missing"),
        (source("type = 'gdelt', credentials = 'me:SECRET'"), "sources[0].credentials: expected a name"),
        (source("type = 'gdelt', name = 'import'"), "sources[0].name"),
        (source("type = 'gdelt' }, { type = 'gdelt'"), "streams.a.sources: two are called gdelt"),
        (source("type = 'rising-clicks', min_users = 2"), "sources[0].min_users: expected a whole number >= 3"),
        ("[streams.a]\nwebhook = SECRET", "not valid TOML: Invalid value (at line 2"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("# é".encode("cp1252"), "not UTF-8 text"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_mistake_gets_one_line_that_names_the_file_and_the_key(home, text, message):
    with pytest.raises(EventDetectError) as refused:
        settings = load(home, text)
        for name in settings.names():
            settings.stream(name)
    line = str(refused.value)
    assert line.startswith(f"{home / 'eventdetect.toml'}: ") and message in line
    assert "\n" not in line and "SECRET" not in line


def test_a_mistake_stops_no_other_stream_but_is_told_to_it(home, caplog):
    load(home, "[streams.a]\ntimezon = 'UTC'\n[streams.b]\nlanguage = 'de'")
    assert Workspace().stream("b").settings.language == "de"
    assert "streams.a.timezon: unknown key" in caplog.text
    with pytest.raises(EventDetectError, match="did you mean timezone"):
        Workspace().stream("a")


def test_a_workspace_follows_its_settings_file(home):
    workspace = Workspace()
    for language in ("de", "fr"):
        load(home, f"[streams.a]\nlanguage = '{language}'")
        assert workspace.stream("a").settings.language == language


@pytest.mark.parametrize(
    ("text", "with_sources"),
    [("", ["default"]), ("[streams.default]\n[streams.mine]", ["default"]), ("[streams.mine]", [])],
)
def test_only_the_stream_default_has_default_sources(home, text, with_sources):
    settings = load(home, text)
    assert [name for name in ("default", "mine") if sources.configured(settings.stream(name))] == with_sources


def test_a_file_saved_on_windows_reads_the_same(home):
    text = "[streams.a]\nignore_queries = ['café']\n"
    assert load(home, "\ufeff" + text.replace("\n", "\r\n")) == load(home, text)


def test_keys_win_over_their_preset_and_options_over_the_file(home):
    settings = load(home, "[streams.a.news]\npreset = 'paper-news'\ns_min = 0.9")
    assert (settings.stream("a").news.h_min, settings.stream("a").news.s_min) == (0.35, 0.9)
    assert settings.stream("a", news={"preset": "paper-blogs"}).news.h_min == 0.25


@pytest.mark.parametrize("name", ["", "..", "a/b", "a b", "-a", "a" * 41, "a\n"])
def test_a_stream_name_must_be_safe_as_a_folder(name):
    with pytest.raises(EventDetectError, match="a stream's name"):
        Settings().stream(name)


def test_two_feeds_of_one_site_get_names_that_hold_no_token(home):
    settings = load(
        home, source("type='feed', url='https://a.example/1?SECRET'}, {type='feed', url='https://a.example'")
    )
    names = {feed.name for feed in sources.configured(settings.stream("a"))}
    assert len(names) == 2 and all(re.fullmatch(r"a\.example-\w{8}", name) for name in names)


def test_init_writes_the_defaults_and_never_overwrites(cli, home):
    path = home / "eventdetect.toml"
    cli("init")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert sources.configured(Workspace().settings.stream("default")) == sources.configured(StreamSettings())
    path.write_text(edited := path.read_text() + "# Mine.\n")
    assert "already exists" in cli("init", fails=True).stderr and path.read_text() == edited


def test_every_key_is_documented():
    sections = [field.default for field in msgspec.structs.fields(StreamSettings)]
    sections = [StreamSettings, *sources.TYPES.values(), *(s for s in sections if isinstance(s, msgspec.Struct))]
    keys = {key for section in sections for key in section.__struct_fields__} | set(sources.TYPES)
    pages = [page.read_text() for page in DOCS.glob("*.md") if page.stem in ("settings", "sources", "methods", "eco")]
    assert keys - set(re.findall(r"`([\w-]+)`", "".join(pages))) == set()
