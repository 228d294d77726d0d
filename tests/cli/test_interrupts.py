"""Ctrl+C, at the kinds of moment where it used to leave a traceback."""

import signal
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")

_PROGRAM = """
import os, pathlib, runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

def press():
    os.kill(os.getpid(), signal.SIGINT)

def at(name, action):
    sys.addaudithook(lambda event, given: event == "import" and given[0] == name and action())

{setup}
sys.argv[1:] = {arguments!r}
runpy.run_module({module!r}, run_name="__main__")
"""
_WHILE_RUNNING = "at('engine.loading.assembly', action)"


def run(folder, setup, module="engine", arguments=("info", "wall.obj")):
    folder.model()
    code = _PROGRAM.format(setup=textwrap.dedent(setup), module=module, arguments=arguments)
    done = subprocess.run([sys.executable, "-c", code], cwd=folder.path, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr.strip()


@pytest.mark.parametrize("module", ["engine", "engine.demo"])
def test_while_the_libraries_load(folder, module):
    assert run(folder, "at('numpy', press)", module) == (128 + signal.SIGINT, "")


@pytest.mark.parametrize(
    "action",
    [
        "action = press",
        "class action:\n def __del__(self): press()",
        "def action():\n try: press()\n except BaseException: raise ImportError('numpy.core failed to import')",
    ],
    ids=["plainly", "in a finaliser", "turned into another error"],
)
def test_while_a_command_runs(folder, action):
    assert run(folder, f"{action}\n{_WHILE_RUNNING}") == (130, "")


def test_a_half_written_file_is_removed(folder):
    setup = "import shutil; shutil.copymode = lambda *_: press()"
    folder.write("a.ini", "[a]\ni_n=1\n")
    folder.write("a.dat", "old")
    assert run(folder, setup, arguments=("inicomp", "a.ini")) == (130, "")
    assert ((folder / "a.dat").read_text(), list(folder.path.glob(".*"))) == ("old", [])


def test_a_wrong_choice_is_explained_in_plain_words(cli):
    assert "'--quality': 'best' is not one of 'fast', 'high'" in cli("render", "a.obj", "--quality", "best").stderr
