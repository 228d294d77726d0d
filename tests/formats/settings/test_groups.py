import pytest

from engine.core.diagnostics import InputError, Report
from engine.formats.settings.dat import pack_groups
from engine.formats.settings.groups import dat_matches_source, read_animation_groups, read_lod_groups
from engine.formats.settings.ini import pack_ini, read_ini


@pytest.fixture(params=["ini", "dat"])
def saved(request, tmp_path):
    """Saves INI text, and gives either that file or the .dat compiled from it."""

    def save(text):
        source = tmp_path / "a.ini"
        source.write_text(text, encoding="utf-8")
        source.with_suffix(".dat").write_bytes(pack_ini(read_ini(source)))
        return source.with_suffix(f".{request.param}")

    return save


def test_radii_stay_as_written_and_the_first_of_two_groups_wins(saved):
    path = saved("[pine??] // all\nf_a=24\nf_b=0.1 // near\nf_c=0\n[pump]\nf_a=7\n[pump]\nf_a=0")
    report = Report()
    groups = read_lod_groups(path, report)
    assert [(group.pattern, group.radii) for group in groups] == [("pine??", (24, 6553 / 65536, 0)), ("pump", (7,))]
    (warning,) = report
    assert "[pump] is repeated" in warning.message
    if path.suffix == ".ini":
        assert (groups[1].line, groups[1].offset, warning.line) == (5, None, 7)
    else:
        assert (groups[1].line, groups[1].offset, warning.message[:8]) == (None, 27, "byte 44:")


def test_delays_as_integers_and_as_text(saved):
    delays = [("i", 900), ("s", 1500), ("s", 100), ("s", 50), ("s", 5), ("i", 0), ("i", 48), ("i", 3_000_000), ("s", 7)]
    path = saved("[flag]\n" + "".join(f"s_n=cloth\n{kind}_delay={delay}\n" for kind, delay in delays))
    (flag,) = read_animation_groups(path, Report())
    assert [(frame.image, frame.delay_ms) for frame in flag.frames] == [("cloth", delay) for _, delay in delays]


@pytest.mark.parametrize(
    ("read", "text", "cause", "line", "offset"),
    [
        (read_lod_groups, "f_a=1\nf_b=-2", "negative radius -2", 3, 14),
        (read_animation_groups, "s_a=x\ni_b=-20", r"negative \(-20\)", 3, 12),
        (read_animation_groups, "s_a=x\ns_b=-20", r"negative \(-20\)", 3, 12),
        (read_animation_groups, "s_a=x\ni_b=4000000", "over the limit", 3, 12),
        (read_animation_groups, "s_a=x\ns_b=1.5s", "whole milliseconds", 3, 12),
        (read_animation_groups, "s_a=x", "has no delay", 2, 12),
        (read_animation_groups, "s_a=\ni_b=1", "no image name", 2, 10),
    ],
)
def test_mistakes_give_the_line_or_the_byte(saved, read, text, cause, line, offset):
    path = saved(f"[g]\n{text}")
    with pytest.raises(InputError, match=cause) as raised:
        read(path, Report())
    assert (f"a.ini:{line}: " if path.suffix == ".ini" else f"a.dat: error: byte {offset}: ") in str(raised.value)


@pytest.mark.parametrize(
    ("read", "text", "advice"),
    [
        (read_lod_groups, "i_far=10", "write f_far"),
        (read_lod_groups, "s_far=100", "write f_far"),
        (read_animation_groups, "s_a=x\nf_wait=10", "write i_wait"),
        (read_animation_groups, "i_wait=10\ns_a=x", "name and then a delay"),
    ],
)
def test_a_wrong_prefix_in_a_source_is_not_misread(tmp_path, read, text, advice):
    (tmp_path / "a.ini").write_text(f"[g]\n{text}")
    with pytest.raises(InputError, match=advice):
        read(tmp_path / "a.ini", Report())


def test_an_animation_without_frames_is_left_out(saved):
    report = Report()
    assert read_animation_groups(saved("[still]"), report) == ()
    assert "no frames" in next(iter(report)).message


def test_dat_matches_source(tmp_path):
    source, dat = tmp_path / "a.ini", tmp_path / "a.dat"
    source.write_text("[g] // note\ns_a=é\ni_b=1", encoding="utf-8")
    same = pack_groups([("g", ["é", 1])])
    in_windows_1252 = pack_groups([("g", ["e", 1])]).replace(b"e", b"\xe9")
    others = [pack_groups([("g", ["é", 2])]), pack_groups([("g", ["é", 1, 1])]), same[:-1], b""]
    for data in [same, in_windows_1252, *others]:
        dat.write_bytes(data)
        assert dat_matches_source(dat, source) == (data not in others)
