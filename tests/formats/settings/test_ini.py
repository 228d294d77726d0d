import struct

import pytest

from engine.core.diagnostics import InputError
from engine.formats.settings.dat import DatReader
from engine.formats.settings.ini import compile_ini


def values(text):
    """The bytes that follow the name of a file's only group, `[g]`."""
    return compile_ini(f"[g]\n{text}")[10:]


def test_layout_of_two_groups():
    expected = "AAAAAAAA 12000000 6100 03000000 00800100  AAAAAAAA 21000000 626300 686900 00"
    assert compile_ini("[a]\ni_n=3\nf_w=1.5\n[bc]\ns_x=hi\ns_empty=") == bytes.fromhex(expected)


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("0.1", 6553),
        ("-0.1", -6553),
        ("0.00001", 0),
        ("300.1", 19667354),  # the float32 is above 300.1; a float64 would give ...353
        ("-32768", -(2**31)),
        ("32767.998", 2**31 - 128),
        ("1e2", 100 << 16),
        ("2,5", 163840),
        ("2.5f", 163840),
    ],
)
def test_floats_round_to_float32_and_then_truncate(text, fixed):
    assert values(f"f_x={text}") == struct.pack("<i", fixed)


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("s_x=a b // note", "a b"),
        ("s_x=a\t// note", "a"),
        ("s_x= // note", ""),
        ("s_x=maps//a;b#c=d", "maps//a;b#c=d"),
        ('  s_x = "quoted"  ', '"quoted"'),
        ("s_x=12", "12"),
        ("s_x=Grüße", "Grüße"),
    ],
)
def test_strings(line, stored):
    assert values(line) == stored.encode() + b"\0"


def test_comments_and_repeated_keys():
    assert values("// a\n; b\n  # c\n\ni_n=007\ni_n=-2147483648 // d") == struct.pack("<ii", 7, -(2**31))


@pytest.mark.parametrize("header", ["[a b] // note [x]", "[a b]// note", " [ a b ] ", "[a b] ; note"])
def test_group_lines(header):
    assert [group.name for group in DatReader(compile_ini(header))] == ["a b"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x_n=1", "has no type"),
        ("in=1", "has no type"),
        ("I_n=1", "write i_n"),
        ("i_n=1.5", "not a whole number"),
        ("i_n=1_000", "not a whole number"),
        ("i_n=", "missing"),
        ("i_n=2147483648", "does not fit"),
        ("i_n=" + "9" * 5000, "does not fit"),
        ("f_n=32767.9999", "does not fit"),
        ("f_n=1e60", "does not fit"),
        ("f_n=nan", "not a number"),
        ("f_n=1,500", "comma"),
        ("f_n=1// note", "a space and //"),
        ("s_n=a\0b", "U+0000"),
        ("words", "neither"),
        ("[open", "not a group line"),
        ("[]", "no name"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_mistakes_give_their_line(line, cause):
    with pytest.raises(InputError) as raised:
        compile_ini(f"[g]\n\n{line}\ni_fine=1")
    (error,) = raised.value.diagnostics
    assert error.line == 3
    assert cause in error.message


def test_all_mistakes_are_reported_together():
    with pytest.raises(InputError, match="before any group") as raised:
        compile_ini("i_n=1\n[g]\nn=2")
    assert [error.line for error in raised.value.diagnostics] == [1, 3]


def test_repeated_groups_are_kept_with_a_warning():
    with pytest.warns(UserWarning, match="3: warning: .pump. repeats the group on line 1"):
        data = compile_ini("[pump]\ni_n=1\n[pump]\ni_n=2")
    assert [(group.name, group.read_int()) for group in DatReader(data)] == [("pump", 1), ("pump", 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_in_any_encoding(tmp_path, encoding, line_end):
    path = tmp_path / "a.ini"
    path.write_bytes(f"[g]{line_end}s_x=café €".encode(encoding))
    assert compile_ini(path)[10:] == "café €\0".encode()


def test_a_file_name_given_as_text_gets_a_hint():
    with pytest.raises(InputError, match=r"pathlib\.Path"):
        compile_ini("settings.ini")
