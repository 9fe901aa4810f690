import pytest

from eventdetect.text import analyser


def terms(text, language="en"):
    return analyser(language).terms([text])[0].as_py()


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "St. Patrick's parades", "st patrick parade"),
        ("en", "U.S. Open", "US open"),
        ("en", "Beyoncé, Ødegaard", "beyonce odegaard"),
        ("en", "Spider-Man", "spider man"),
        ("fr", "l'élection", "elections"),
        ("it", "«dell'Ucraina»", "Ucraina"),
        ("en", "“O’Brien ❤️", "O'Brien"),
        ("tr", "Beşiktaş'ın", "besiktas"),
        ("ru", "Навальный", "Навального"),
        ("de", "Straßen", "strasse"),
        ("ja", "ＮＨＫ", "nhk"),
    ],
)
def test_spellings_of_one_thing_have_the_same_terms(language, one, other):
    assert terms(one, language) == terms(other, language) != []


def test_text_without_spaces_holds_the_terms_of_its_words():
    assert set(terms("地震", "ja")) < set(terms("能登半島で大きな地震が発生", "ja"))


def test_each_text_keeps_its_own_terms():
    assert analyser("en").terms(["", "Dams burst", "?!", None, "007"]).to_pylist() == [
        [],
        ["dam", "burst"],
        [],
        [],
        ["007"],
    ]


def test_a_language_has_its_own_stop_words():
    assert "the" in analyser("en").stop_terms - analyser("de").stop_terms
    assert "und" in analyser("de").stop_terms
