"""Feeds as publishers really write them."""

import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from eventdetect.collection.check_sources import check_sources
from eventdetect.sources import SourceError, dates, entries, feed_xml
from eventdetect.sources.base import Document, Reply
from eventdetect.sources.guids import REMEMBERED, keyed
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, poll, rows
from tests.collection.server import reply, rss, trends

CASES = Path(__file__).with_name("feeds")
LATER = datetime(2025, 1, 1, 1, tzinfo=UTC)


def item(title="Dam bursts", link="https://a.example/1", more=""):
    return f"<item><title>{title}</title><link>{link}</link>{more}</item>"


def read(xml):
    parsed = entries.read(Reply(200, {}, xml.encode()), "https://own.example/blog/", 30)
    return [entry.document() for entry in parsed.entries]


@pytest.fixture
def polled(stream_of, server):
    """Polls a feed once for each of these replies, and returns the last poll's record and all the documents."""

    def poll_each(*bodies, **headers):
        stream = stream_of("feed")
        for number, body in enumerate(bodies):
            server.next("/feed", reply(200, (CASES / body).read_bytes() if body[-4:] == ".xml" else body, **headers))
            poll(stream, server, LATER + number * 3 * HOUR)
        return rows(stream, "polls")[-1], sorted(rows(stream, "documents"), key=lambda row: row.url)

    return poll_each


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("charset-in-header.xml", "title", ["Плотина прорвана"]),
        ("gb2312.xml", "title", ["大坝决堤", "市长王喆视察灾区", "大桥封闭"]),
        ("unclosed-tag.xml", "snippet", ["", "One two", ""]),
        ("xml-base.xml", "url", ["https://herald.example/news/2027/bridge", "https://herald.example/news/dam"]),
        ("angle-brackets.xml", "title", ["Why <dialog> broke the vote site"]),
        ("fragments.xml", "url", [f"https://herald.example/live#post-{n}" for n in range(3)]),
        (
            "zone-names.xml",
            "published_at",
            [datetime(2024, 5, 6, tzinfo=UTC) + hours * HOUR for hours in (12, 11, 12, 4, 2, 10, 7.5, 5)],
        ),
    ],
)
def test_awkward_feeds_are_read_whole(polled, name, field, expected):
    charset = "; charset=windows-1251" if name.startswith("charset") else ""
    record, documents = polled(name, Content_Type=f"text/xml{charset}")
    assert [getattr(row, field) for row in documents] == expected
    assert (record.status, record.items) == ("ok", len(expected))


@pytest.mark.parametrize(
    ("title", "really", "header", "declared"),
    [
        ("“Café” – €5", "cp1252", None, "ISO-8859-1"),
        ("“Café” – €5", "utf-8", "ISO-8859-1", "UTF-8"),
        ("Плотина", "utf-8", None, "windows-1251"),
        ("Плотина", "cp1251", "ISO-8859-1", "windows-1251"),
        ("Плотина", "cp1251", "utf-8", "windows-1251"),
        ("Плотина", "koi8-r", '"KOI8-R"', "windows-1251"),
        ("髙橋①", "cp932", None, "Shift_JIS"),
        ("ダム決壊", "iso-2022-jp", None, "ISO-2022-JP"),
        ("똠방각하", "cp949", None, "EUC-KR"),
        ("𠮷野家", "gb18030", "GBK", None),
        ("Плотина", "utf-8-sig", "windows-1251", None),
        ("Плотина", "utf-16", None, "UTF-16"),
        ("Плотина", "utf-16-be", None, "UTF-16"),
        ("Dam", "ascii", "no-such-thing", "UTF-16"),
    ],
)
def test_an_encoding_is_found_whichever_label_is_wrong(title, really, header, declared):
    xml = (f"<?xml version='1.0' encoding='{declared}'?>" if declared else "") + rss(item(title))
    headers = {"Content-Type": f"text/xml; charset={header}"} if header else {}
    assert f"<title>{title}</title>" in feed_xml.repaired(Reply(200, headers, xml.encode(really)))


@pytest.mark.parametrize("damage", ["", "<br>"], ids=["well formed", "broken"])
def test_titles_keep_their_words_and_lose_their_markup(damage):
    titles = {
        "Why &lt;dialog&gt; broke": "Why <dialog> broke",
        "<![CDATA[List<String> & <item> <author>]]>": "List<String> & <item> <author>",
        "Rates < 2% & falling <3": "Rates < 2% & falling <3",
        "If a<b and c>d": "If a<b and c>d",
        "It&amp;apos;s &lt;em&gt;over&lt;/em&gt;": "It's over",
        "Caf&eacute; &#146;s &#x1F30A;": "Café ’s 🌊",
    }
    picture = '<media:title xmlns:media="http://search.yahoo.com/mrss/">A photograph</media:title>'
    picture += "<image><title>A drawing</title></image>"
    items = (f"<item>{picture}<title>{title}</title><description>a{damage}</description></item>" for title in titles)
    assert [document.title for document in read(rss("".join(items)))] == list(titles.values())


def test_links_are_the_articles_own():
    links = {
        "<link>/a?b=1&copy=2&amp;reg=3</link>": "https://own.example/a?b=1&copy=2&reg=3",
        "<link>post</link><guid>post</guid>": "https://own.example/blog/post",
        "<guid>https://a.example/2</guid>": "https://a.example/2",
        "<guid>https://a.example/?p=3</guid><link>https://a.example/3</link>": "https://a.example/3",
        "<guid>12345</guid>": "",
        '<guid isPermaLink="false">https://a.example/5</guid>': "",
        '<enclosure url="https://a.example/6.mp3"/>': "",
    }
    assert [document.url for document in read(rss("".join(map("<item>{}</item>".format, links))))] == [*links.values()]


def test_rss_1_and_xhtml_text_are_read():
    rdf = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
      xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><items><rdf:Seq/></items></channel>
      <item rdf:about="https://a.example/1"><title>Dam bursts</title><link>https://a.example/1</link>
      <dc:date>2024-03-05T07:00:00+01:00</dc:date><description>At dawn</description></item></rdf:RDF>"""
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="replies" href="https://a.example/talk"/>
      <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">Dam <b>bursts</b></div></title>
      <link href="https://a.example/1"/><published>2024-03-05T06:00:00Z</published><summary>At dawn</summary>
      <updated>2024-04-01T00:00:00Z</updated><source><title>Wire</title></source></entry></feed>"""
    assert read(rdf) == read(atom) == [Document("https://a.example/1", "Dam bursts", SLOT, "At dawn")]


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("Tue, 05 Mar 2024 06:00:00 -0000", 6),
        ("Mar, 5 Mar 2024 15:00 KST", 6),
        ("Tuesday, March 5, 2024 1:00 AM EST", 6),
        ("Tue, 05 Mar 24 11:30:00 IST", 6),
        ("Tue, 05 Mar 2024 03:00:00 UTC-3", 6),
        ("Tue Mar 05 2024 07:00:00 GMT+0100 (CET)", 6),
        ("Tue, 05 Mar 2024 07:00:00 +0100 CET", 6),
        ("05-Mar-2024 07:00:00 cet", 6),
        ("2024-03-05 08:00:00 EET", 6),
        ("2024-03-05T06:00:00.000Z", 6),
        ("Tue, 05 Mar 2024 06:00:00 XYZ", None),
        ("2024-03-05T06:00:00", None),
        ("05/03/2024 06:00 GMT", None),
        ("Tue, 05 Mar 2024 06:00:00 +9999", None),
        ("9" * 1000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_time_is_right_or_unknown(text, hour):
    assert dates.moment(text) == (hour and SLOT.replace(hour=hour))


@pytest.mark.parametrize(
    ("damaged", "message", "kept"),
    [
        (item("Caf\xe9", "https://a.example/2"), "1 of 3 documents are garbled", 2),
        (item("Shut", "https://a.example/2", "<description>Caf\xe9</description>"), "1 of 3 documents are garbled", 3),
        (item("No link", ""), "1 of 3 documents have no title or no web address", 2),
        (item("<![CDATA[Never closed", "https://a.example/2"), "only 2 of 3 entries could be read", 1),
        (item("Shut", "https://a.example/2", "<!-- never closed"), "only 2 of 3 entries could be read", 2),
    ],
)
def test_a_feed_that_is_read_in_part_is_not_ok(polled, damaged, message, kept):
    record, documents = polled(rss(item() + damaged + item("Storm", "https://a.example/3")).encode("latin-1"))
    assert (record.status, record.items, len(documents)) == ("partial", kept, kept) and message in record.message
    assert "\ufffd" not in repr(documents)


def test_a_part_is_told_by_the_check_and_is_not_confirmed_by_a_304(stream_of, server):
    server.always("/feed", reply(200, rss(item() + item(link="")), ETag='"1"'))
    stream = stream_of("feed")
    assert [len(poll(stream, server).errors) for _ in range(2)] == [1, 1]
    assert "If-None-Match" not in server.requests[1].headers
    (check,) = check_sources(stream, "weather")
    assert not check.works and check.result.startswith('1 document, such as "Dam bursts", but 1 of 2')


def test_broken_trends_are_not_ok(stream_of, server):
    server.always("/trends", reply(200, trends(["orsk ferry", "tilda marrow"], SLOT).replace("</title>", "<br>", 1)))
    assert "the XML is broken" in poll(stream_of("google-trends"), server).errors[0]


def test_an_odd_author_or_countless_categories_cost_nothing():
    categories = "".join(f"<category>{n}</category>" for n in range(20_000))
    assert read(rss(item(more=f"<author>{'a.' * 500_000}</author>{categories}")))[0].title == "Dam bursts"


def test_reading_is_stopped_in_time(monkeypatch):
    monkeypatch.setattr(entries, "LEAST_READING_SECONDS", 0)
    with pytest.raises(SourceError, match=r"could not be read in 0\.2 s"):
        entries.read(Reply(200, {}, rss(item(more="<a>1</a>" * 300_000)).encode()), "https://own.example/", 0.2)


def test_an_edited_entry_is_one_document(polled):
    assert [row.title for row in polled("edited-1.xml", rss(""), "edited-2.xml")[1]] == ["Bridge shut after crash"]


def keys_of(known, *listed):
    """`listed` has the guid, page and title of each entry."""
    documents = [(guid, Document(f"https://a.example/{page}", title)) for guid, page, title in listed]
    return [document.key for document in keyed(documents, known)]


@pytest.mark.parametrize("guid", [lambda place: str(place), lambda _: "same", lambda _: ""])
def test_guids_that_mean_nothing_hide_no_article(guid):
    known, keys = {}, set()
    for newest in (3, 4, 9):
        keys.update(keys_of(known, *((guid(place), newest - place, f"T{newest - place}") for place in range(3))))
    assert keys == {f"https://a.example/{n}" for n in (1, 2, 3, 4, 7, 8, 9)}


def test_an_entry_that_takes_the_number_of_another_is_new():
    known = {}
    for pages in ("abcdef", "abcdxe"):
        keys = keys_of(known, *((str(place), page, page) for place, page in enumerate(pages)))
        assert [key[-1] for key in keys] == list(pages)


def test_each_post_of_a_live_blog_keeps_one_key_of_its_own():
    chance, known, keys = random.Random(0), {}, {}
    for newest in range(2 * REMEMBERED):
        posts = list(range(max(newest - chance.randint(1, 4), 0), newest + 1))
        chance.shuffle(posts)
        for post, key in zip(posts, keys_of(known, *((f"g{n}", f"live#{n}", f"T{n}") for n in posts)), strict=True):
            assert keys.setdefault(post, key) == key
    assert len(set(keys.values())) == len(keys) and len(known) <= REMEMBERED + 5


@pytest.mark.parametrize(("kind", "path", "days"), [("google-trends", "/trends", 1), ("feed", "/feed", 2)])
def test_a_source_that_repeats_one_reply_for_days_is_frozen(stream_of, server, kind, path, days):
    stream = stream_of(kind)
    poll(stream, server, SLOT)
    server.always(path, server._proper(path, None))
    assert not poll(stream, server, SLOT + days * DAY - MINUTE).errors
    late = SLOT + days * DAY + 3 * HOUR
    assert poll(stream, server, late).errors == (f"{kind}: has listed nothing new since 2024-03-05 06:00 UTC",)
    assert [(row.status, row.failures) for row in rows(stream, "sources")] == [("frozen", 1)]
    assert not rows(stream, "queries", slot=late + 3 * HOUR)
    server.mend()
    assert not poll(stream, server, late + MINUTE).errors


def test_a_feed_that_says_unchanged_for_days_is_frozen(stream_of, server):
    server.next("/feed", reply(200, rss(item()), ETag='"1"'), reply(304), reply(304))
    stream = stream_of("feed")
    assert [poll(stream, server, SLOT + days * DAY).answered for days in (0, 1, 3)] == [1, 1, 0]
