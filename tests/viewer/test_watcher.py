import os
import shutil
import sys
import threading
import time

import pytest

from engine.viewer.live.watcher import Watcher


class Follower:
    """Does as the window does: after each change it follows the files again."""

    def __init__(self):
        self.woken = threading.Event()
        self.watcher = Watcher(self.woken.set)

    def follow(self, *paths):
        """Returns once the watch is known to run, with nothing pending."""
        self.paths = frozenset(paths)
        self.watcher.follow(self.paths, time.time_ns())
        while self.changed(0.3):
            pass

    def changed(self, patience=30):
        if not self.woken.wait(patience):
            return False
        self.woken.clear()
        changed = self.watcher.take_change()
        self.watcher.follow(self.paths, time.time_ns())
        return changed or self.changed(patience)


@pytest.fixture
def follower():
    follower = Follower()
    yield follower
    follower.watcher.close()


def test_other_files_are_ignored_and_letter_case_is(follower, tmp_path):
    follower.follow(tmp_path / "wood.png")
    (tmp_path / "notes.txt").write_text("x")
    assert not follower.changed(0.3)
    (tmp_path / "Wood.PNG").write_text("x")
    assert follower.changed()


def test_a_change_between_the_reading_and_the_watch_counts(follower, tmp_path):
    read_at = time.time_ns()
    (tmp_path / "a.fs").write_text("x")
    follower.paths = frozenset([tmp_path / "a.fs"])
    follower.watcher.follow(follower.paths, read_at)
    assert follower.changed()


def test_folders_that_come_go_and_come_again(follower, tmp_path):
    deep = tmp_path / "assets" / "images" / "a.png"
    for _ in range(2):
        follower.follow(deep, tmp_path / "level.obj")
        deep.parent.mkdir(parents=True)
        deep.write_text("x")
        assert follower.changed()
        shutil.rmtree(tmp_path / "assets")
        assert follower.changed()


def test_a_linked_file_is_followed_to_where_it_lies(follower, tmp_path):
    for name in ("level", "library"):
        (tmp_path / name).mkdir()
    (tmp_path / "library/real.fs").write_text("old")
    try:
        (tmp_path / "level/water.fs").symlink_to(tmp_path / "library/real.fs")
    except OSError:
        pytest.skip("this account may not make symbolic links")
    follower.follow(tmp_path / "level/water.fs")
    (tmp_path / "library/real.fs").write_text("new")
    assert follower.changed()


def test_a_link_that_is_pointed_elsewhere_is_a_change(follower, tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.fs").write_text(name)
    link = tmp_path / "current"
    try:
        link.symlink_to(tmp_path / "one", target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make symbolic links")
    follower.follow(link / "a.fs")
    link.unlink()
    link.symlink_to(tmp_path / "two", target_is_directory=True)
    assert follower.changed()
    follower.follow(link / "a.fs")
    (tmp_path / "two/a.fs").write_text("new")
    assert follower.changed()


def test_polling_sees_a_second_save_within_one_second(follower, tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    follower.follow(path := tmp_path / "a.fs")
    for text in "ab":
        path.write_text(text)
        os.utime(path, (1e9, 1e9))
        assert follower.changed()


def test_a_file_that_is_being_written_is_no_change_until_it_is_complete(follower, tmp_path):
    (path := tmp_path / "town.obj").write_text("old")
    follower.follow(path)
    with path.open("w") as file:
        assert not follower.changed(0.5)  # emptied
        if sys.platform == "linux":
            file.write("half")
            file.flush()
            assert not follower.changed(0.5)
        assert follower.watcher.sees_writing
        file.write("whole")
    assert follower.changed()
