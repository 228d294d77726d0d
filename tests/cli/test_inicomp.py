import re
from pathlib import Path

import pytest

from engine.formats.settings.ini import compile_ini

MANUAL = Path(__file__).parents[2] / "docs" / "ini.md"
TEXT = "[shed]\ni_doors=2\nf_width=4.1\ns_road=Mill Lane\n"


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sheds.txt").write_text(TEXT)


def test_compiles_beside_the_source_and_dumps_back(cli):
    assert cli("inicomp", "sheds.txt").status == 0
    assert Path("sheds.dat").read_bytes() == compile_ini(TEXT)
    dumped = cli("inicomp", "--dump", "sheds.dat", "--as", "ifs")
    assert dumped.stdout == "[shed]\ni_value_1=2\nf_value_2=4.1\ns_value_3=Mill Lane\n"
    cli("inicomp", "--dump", "sheds.dat", "--as", "ifs", "-o", "again.ini")
    cli("inicomp", "again.ini", "-o", "other.bin")
    assert Path("other.bin").read_bytes() == compile_ini(TEXT)


def test_a_failed_compile_keeps_the_old_file_and_the_others_go_on(cli):
    Path("bad.ini").write_text("[a]\nq_x=1")
    Path("bad.dat").write_bytes(b"old")
    finished = cli("inicomp", "bad.ini", "sheds.txt")
    assert finished.status == 1
    assert finished.stderr.startswith("bad.ini:2: error: ")
    assert Path("bad.dat").read_bytes() == b"old"
    assert Path("sheds.dat").exists()


@pytest.mark.parametrize(
    "arguments", [["text.dat"], ["sheds.txt", "-o", "./sheds.txt"], ["text.ini", "text.dat"]], ids=" ".join
)
def test_a_source_is_never_overwritten(cli, arguments):
    Path("text.dat").write_text(TEXT)
    Path("text.ini").write_text(TEXT)
    finished = cli("inicomp", *arguments)
    assert finished.status == 1
    assert "would overwrite" in finished.stderr
    assert Path("text.dat").read_text() == Path("sheds.txt").read_text() == TEXT


def test_two_sources_with_one_target(cli):
    Path("sheds.ini").write_text("[other]")
    assert cli("inicomp", "sheds.txt", "sheds.ini").status == 1
    assert Path("sheds.dat").read_bytes() == compile_ini(TEXT)


def test_a_text_delay_is_obeyed_with_a_warning(cli):
    Path("fan.ini").write_text("[fan]\ns_image=blade\ns_delay=250")
    finished = cli("inicomp", "fan.ini")
    assert finished.status == 0
    assert finished.stderr.startswith("fan.ini:3: warning: ")
    assert Path("fan.dat").read_bytes().endswith(b"blade\x00250\x00")


@pytest.mark.parametrize("arguments", ["--dump a", "--dump a --as ix", "a --as lod", "a b -o c", "--dump a b --as i"])
def test_bad_usage(cli, arguments):
    assert cli("inicomp", *arguments.split()).status == 2


def test_files_of_the_wrong_kind_are_named_as_such(cli):
    cli("inicomp", "sheds.txt")
    assert "--dump" in cli("inicomp", "sheds.dat", "-o", "x.dat").stderr
    assert "not a compiled .dat" in cli("inicomp", "--dump", "sheds.txt", "--as", "lod").stderr


def test_the_manual_example(cli, capsys):
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)))
    Path("boats.ini").write_text(blocks["ini"], encoding="utf-8")
    for command, output in re.findall(r"^\$ shadewright (.*)\n([^$]*)", blocks["console"], re.M):
        assert cli(*command.split()).stdout == output
    exec(blocks["python"], {})
    assert capsys.readouterr().out == blocks["text"]


def test_another_source_is_not_taken_for_the_output(cli):
    Path("barns.ini").write_text(TEXT)
    assert cli("inicomp", "sheds.txt", "-o", "barns.ini").status == 1
    assert Path("barns.ini").read_text() == TEXT
