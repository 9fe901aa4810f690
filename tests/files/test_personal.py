import random

import pyarrow as pa
import pytest

from eventdetect.personal import holds_email, looks_personal

PERSONAL = """
jane.doe@mail.example | reset password for J_D+shop@Example.co.uk | jane%40mail.example | jane@gmail
jane @ mail com | jane at mail dot com | иван@почта.рф
ｊａｎｅ＠ｍａｉｌ．ｅｘａｍｐｌｅ | 4155550123 | call 415-555-0123 | (415) 555-0123
415.555.0123 | 1 415 555 2012 | 555-0123 | +44 20 7946 0958 | +14155550123 | 020 7946 0958 | 07700900123
06 12 34 56 78 | 030/1234567 | 612 345 678 | (11) 91234-5678 | 98765 43210 | 090-1234-5678
０９０－１２３４－５６７８ | ٠٥٠١٢٣٤٥٦٧ | 415–555–0123 | 078-05-1120
123.456.789-09 | 4111 1111 1111 1111 | 4111111111111111 | 3782 822463 10005 | 1234-5678-9012
12-34-56 12345678 | GB82 WEST 1234 5698 7654 32 | de89370400440532013000 | account 12345678 | acct #44-5566
order 112-1234567-1234567
"""
HARMLESS = """
2032076 | sku 123456789 | 9780306406157 | 978-0-306-40615-7 | 0306406152 | 0-306-40615-2 | 036000291452
B071LF9R6G | fifa 2012 | 2010 2011 2012 2013 | 2011-2012 | 01/02/2024 | 01.02.2024 | 01 02 2024 | 2024-05-06
20240506 | 1920x1080 | rtx 3060 3070 3080 | iphone 11 12 13 14 15 | un55d8000 | wh-1000xm4 | 910-001822
90915-yzzd1 | 205/55 r16 | i7-12700k | 1040ez | boeing 737-800 | xbox 360 250 gb | 90210 | 1 000 000
1,000,000,000 | 3.14159265358 | folding@home | @nasa | 1080p@60hz | 4k@59.94hz | react@18.2.0
windows 10.0.19045 | 0x80070005 | cve-2021-44228 | c++ | 007 | tv 500-1000 | phone 2024 | kb5034441
"""


def split(table):
    return [text.strip() for line in table.strip().splitlines() for text in line.split("|")]


@pytest.mark.parametrize(("table", "expected"), [(PERSONAL, True), (HARMLESS, False)], ids=["personal", "harmless"])
def test_personal_numbers_are_told_from_those_of_products(table, expected):
    texts = split(table)
    found = looks_personal(pa.array(texts)).to_pylist()
    assert [text for text, verdict in zip(texts, found, strict=True) if verdict != expected] == []


def test_any_phone_or_card_number_is_found_among_any_words():
    chance = random.Random(0)
    shapes = ["N##N######", "N##-N##-####", "(N##) N##-####", "+N# ### ### ####", "0N### ######", "N###############"]
    texts = []
    for _ in range(3000):
        digits = {"N": "23456789", "#": "0123456789"}
        number = "".join(chance.choice(digits.get(mark, mark)) for mark in chance.choice(shapes))
        texts.append(chance.choice(["{}", "who is {}", "{} refund", "電話{}"]).format(number))
    assert (
        pa.array(texts).filter([not found for found in looks_personal(pa.array(texts)).to_pylist()]).to_pylist() == []
    )


def test_a_page_may_have_a_long_id_but_no_address():
    pages = ["9999161400050000", "/p/415-555-0123", "/logo@2x.png", "/@nasa", None, "/me?mail=jane%40mail.example"]
    assert holds_email(pa.array(pages)).to_pylist() == [False] * 5 + [True]
