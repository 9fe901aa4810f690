"""The shipped models, on sentences that they never saw."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import classifiers_data
from eventdetect.news.classifiers import linear, read, report_chances, sections

STORIES = [
    ("en", "sport", "harbour city", "Harbour City sack their coach after a fifth league defeat"),
    ("en", "entertainment", "nora vale", "Actress Nora Vale joins the cast of a Netflix drama series"),
    ("en", "weather", "storm ilka", "Storm Ilka brings floods and 90 mph winds to the coast"),
    ("en", "technology", "pixelbox", "Pixelbox console gets a software update and new games"),
    ("de", "incident", "altdorf", "Unfall bei Altdorf: Polizei meldet zwei Schwerverletzte"),
    ("fr", "politics", "sénat", "Le gouvernement retire son projet de loi après le vote des députés"),
    ("es", "business", "banco norte", "Las acciones del banco caen en bolsa tras reducir su beneficio"),
    ("pt", "sport", "atacante", "Clube anuncia a contratação de atacante para o Brasileirão"),
    ("tr", "weather", "deprem", "KIYI AÇIKLARINDA 5,1 BÜYÜKLÜĞÜNDE DEPREM"),
    ("ja", "incident", "強盗", "コンビニ強盗の疑いで３０代の男を逮捕"),
    ("ko", "business", "코스피", "코스피, 외국인 매도에 2% 하락 마감"),
]
texts = st.lists(st.text(st.characters() | st.sampled_from(" \0\nİΣ.a語"), max_size=12), max_size=3)


@pytest.mark.parametrize(("language", "section", "query", "headline"), STORIES)
def test_sections_in_each_language(language, section, query, headline):
    assert sections([([query], [headline])], language) == [section]


def test_no_section_where_there_is_nothing_to_go_by():
    assert sections([([], []), ([""], [""])], "en") == [None, None]
    assert sections([(["wybory"], ["Sejm przyjął ustawę budżetową"])], "other") == [None]
    assert sections([], "en") == []


@pytest.mark.parametrize(
    ("report", "other"),
    [
        ("Rovers beat United 2-1 to reach the final", "How to watch Rovers vs United: TV channel and live stream"),
        ("Rovers beat United 2-1 to reach the final", "Rovers vs United prediction, odds and betting tips"),
        ("Minister resigns after bridge collapse", "Why did the bridge collapse? Here's what we know"),
        ("Studio cancels its space drama", "The 10 best space dramas to watch this weekend"),
        ("Bayern gewinnt das Pokalfinale gegen Stuttgart", "Wer überträgt das Finale live im TV und Stream?"),
        ("El Norte gana la final en los penaltis", "Norte - Sur: horario y dónde ver el partido"),
    ],
)
def test_a_report_is_told_from_the_rest(report, other):
    first, second = report_chances([report, other])
    assert first > 0.5 > second


def test_a_routine_look_up_is_no_happening():
    fire = (["mill road fire"], ["Two dead after fire at Mill Road factory"])
    puzzle = (["wordle"], ["Today's Wordle hints and answer for March 3"])
    first, second = read([fire, puzzle]).happening
    assert first > 0.5 > second


def test_topics_cross_languages():
    titles = (
        "Stocks fall as inflation rises",
        "Aktien fallen wegen hoher Inflation",
        "Singer falls on stage during a tour",
    )
    english, german, other = read([([], [title]) for title in titles]).topics
    assert english @ german > english @ other


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_an_answer_depends_on_its_own_texts_alone(stories):
    together = read(stories)
    for number, (queries, headlines) in enumerate(stories):
        alone = read([(queries[::-1] * 2, headlines[::-1])])
        for ours, theirs in zip(alone, together, strict=True):
            assert ours[0].tolist() == theirs[number].tolist()


def test_batches_join_up_and_long_texts_are_cut():
    titles = [headline for *_, headline in STORIES] + ["", "word " * 1_000_000]
    times = linear.TEXTS_AT_ONCE // len(titles) + 2
    assert report_chances(titles * times).tolist() == report_chances(titles).tolist() * times


def test_sections_on_the_labelled_windows(shared):
    runs = [run for run in classifiers_data.runs() if run.story]
    found = np.array(sections([([run.query], run.titles) for run in runs], "en"))
    right = found == [run.section for run in runs]
    english = np.array([run.country in ("US", "GB", "CA") for run in runs])
    assert right[english].mean() >= 0.85
    assert right[~english].mean() >= 0.78
