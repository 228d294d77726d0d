import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.formats.text.decoding import parse_decimal
from engine.formats.text.scanner import Scanner


def scan(words):
    return Scanner(f"\n{' '.join(words)}\n".encode())


@given(st.lists(st.floats(-1e18, 1e18), min_size=1), st.sampled_from(["{!r}", "{:.6f}", "{:+.17E}", "{:g}", "{:.60f}"]))
def test_decimals_agree_with_python(values, form):
    words = [form.format(value) for value in values]
    scanner = scan(words)
    assert scanner.decimals(scanner.words) == pytest.approx([float(word) for word in words], rel=1e-13, abs=1e-200)


@given(st.lists(st.text("0123456789.,-+eEf/:é", min_size=1, max_size=6), min_size=1))
def test_a_word_is_a_number_exactly_when_the_plain_parser_says_so(words):
    scanner = scan(words)
    for word, value in zip(words, scanner.decimals(scanner.words), strict=True):
        expected = parse_decimal(word.rstrip(","))
        if expected is None or abs(expected) > 1e200:
            assert not abs(value) < 1e200
        else:
            assert value == pytest.approx(expected)


@given(st.lists(st.integers(-(10**15), 10**15), min_size=1))
def test_integers_agree_with_python(values):
    scanner = scan(map(str, values))
    found, ends = scanner.integers(scanner.words)
    assert found.tolist() == values
    assert scanner.ends_word(ends).all()


def test_blank_lines_and_comments_are_left_out():
    scanner = Scanner(b"\na 1 # b # c\n\n# d\n\te 2#3\n")
    assert (scanner.line_count, scanner.lines.tolist(), scanner.word_counts.tolist()) == (4, [0, 3], [2, 2])
    assert np.array_equal(scanner.decimals(scanner.words[1::2]), [1, 2])
