import struct

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from engine.core.diagnostics import InputError, Report
from engine.formats.settings.dat import DatReader, pack_groups
from engine.formats.settings.dump import dump_dat, fixed_text
from engine.formats.settings.groups import read_animation_groups, read_lod_groups
from engine.formats.settings.ini import compile_ini

INT32 = st.integers(-(2**31), 2**31 - 1)
SAMPLE = compile_ini("[fan]\ns_a=blade\ni_a=40\ns_b=blur\ns_b_time=125\n[lamp]\ns_a=on\ni_a=900")


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("dat") / "a.dat"


def dump(path, data, layout, report=None):
    path.write_bytes(data)
    return dump_dat(path, layout, Report() if report is None else report)


def test_typed_reads_in_order(scratch):
    scratch.write_bytes(compile_ini("[shed]\ni_doors=-2\nf_width=4.25\ns_road=Öst"))
    for source in (scratch, str(scratch), scratch.read_bytes()):
        reader = DatReader(source)
        for _ in range(2):
            (shed,) = reader
            assert (shed.name, shed.read_int(), shed.read_fixed(), shed.read_string()) == ("shed", -2, 4.25, "Öst")
            assert shed.remaining == 0


def test_a_value_equal_to_the_marker_starts_no_group():
    groups = DatReader(compile_ini("[a]\ni_n=-1431655766\n[b]\ni_n=5"))
    assert [(group.name, group.read_int()) for group in groups] == [("a", -1431655766), ("b", 5)]


@pytest.mark.parametrize("read", ["read_int", "read_fixed", "read_string"])
def test_a_read_stops_at_the_end_of_its_group(read):
    first, _ = DatReader(compile_ini("[a]\n[b]\ni_n=1"))
    with pytest.raises(InputError, match="byte 10"):
        getattr(first, read)()


@pytest.mark.parametrize("target", [0, 8, len(SAMPLE) + 1, 2**32 - 1])
def test_offsets_that_loop_or_leave_the_file(target):
    with pytest.raises(InputError, match="byte 4: "):
        DatReader(SAMPLE[:4] + struct.pack("<I", target) + SAMPLE[8:])


def test_every_cut_inside_a_group_is_an_error():
    between_groups = SAMPLE[4]
    for length in set(range(1, len(SAMPLE))) - {between_groups}:
        with pytest.raises(InputError, match=r"byte \d+"):
            DatReader(SAMPLE[:length])


@given(st.lists(st.tuples(st.integers(0, len(SAMPLE) - 1), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_changed_file_is_read_or_refused_with_an_offset(scratch, changes):
    data = bytearray(SAMPLE)
    for offset, byte in changes:
        data[offset] = byte
    scratch.write_bytes(data)
    for read in (read_lod_groups, read_animation_groups, lambda path, report: dump_dat(path, "animation", report)):
        try:
            read(scratch, Report())
        except InputError as error:
            assert error.diagnostics[0].message.startswith("byte ")


@given(st.lists(st.tuples(INT32, INT32, st.text("ab /;#=[]é\t", max_size=6)), min_size=1, max_size=5))
def test_compile_dump_compile(scratch, rows):
    text = "".join(f"[g{n}]\ni_a={i}\nf_b={f / 65540}\ns_c={s}\n" for n, (i, f, s) in enumerate(rows))
    data = compile_ini(text)
    assert compile_ini(dump(scratch, data, "ifs")) == data


@given(st.lists(INT32, max_size=30))
@example([2**31 - 1, -(2**31), 2**24 + 1, 2**24 - 1, 1, -1, 0])
def test_every_fixed_point_value_survives_a_dump(scratch, numbers):
    data = pack_groups([("g", numbers)])
    assert compile_ini(dump(scratch, data, "lod")) == data


@given(
    st.text(st.sampled_from("a /]#;\n\t\x1b\x85\xa0") | st.characters(min_codepoint=1, codec="utf-8")), st.booleans()
)
def test_any_string_survives_a_dump_or_is_refused(scratch, text, as_name):
    data = pack_groups([(text, []) if as_name else ("g", [text])])
    try:
        dumped = dump(scratch, data, "s")
    except InputError as error:
        assert "INI text cannot express" in str(error)
    else:
        assert compile_ini(dumped) == data


def test_dumped_floats_are_short():
    assert [fixed_text(n) for n in (6553, 19667354, -98304, 0, 1)] == ["0.1", "300.1", "-1.5", "0", "0.00002"]


def test_a_dump_keeps_the_way_each_delay_is_stored(scratch):
    text = dump(scratch, SAMPLE, "animation")
    assert "i_delay_1=40\ns_image_2=blur\ns_delay_2=125\n" in text
    with pytest.warns(UserWarning, match="compiled as text"):
        assert compile_ini(text) == SAMPLE


def test_windows_1252_is_read_and_a_dump_says_that_its_bytes_change(scratch):
    report = Report()
    assert "=caf\xe9\n" in dump(scratch, pack_groups([("g", ["cafe"])]).replace(b"e", b"\xe9"), "s", report)
    assert ["byte 10" in warning.message and "Windows-1252" in warning.message for warning in report] == [True]
