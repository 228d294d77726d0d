import os

import numpy as np
import pytest

from engine.baking import cache

ARRAYS = {"points": np.arange(12, dtype=np.float32).reshape(4, 3), "none": np.zeros((0, 2), np.uint8)}


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("SHADEWRIGHT_CACHE", str(tmp_path))
    return tmp_path / "bakes"


def is_whole(found):
    return found.keys() == ARRAYS.keys() and all(
        found[name].dtype == array.dtype and np.array_equal(found[name], array) for name, array in ARRAYS.items()
    )


def test_a_bake_runs_once():
    runs = []
    for _ in range(2):
        assert is_whole(cache.cached("key", lambda: runs.append(1) or ARRAYS))
    assert len(runs) == 1


def test_a_bake_that_gave_nothing_is_remembered():
    cache.store("key", {})
    assert cache.load("key") == {}


def test_a_digest_follows_content_type_shape_and_nesting():
    zeros = np.zeros(4, np.int32)
    inputs = [
        zeros,
        zeros + 1,
        zeros.view(np.float32),
        zeros.reshape(2, 2),
        zeros[:0],
        [[1], 2],
        [1, [2]],
        "1",
        1,
        b"1",
    ]
    assert len({cache.digest(value) for value in inputs}) == len(inputs)
    assert cache.digest(np.eye(3)[:, 1]) == cache.digest(np.array([0.0, 1, 0]))
    with pytest.raises(TypeError):
        cache.digest(object())


def test_a_damaged_entry_is_never_misread(entries):
    cache.store("key", ARRAYS)
    (entry,) = entries.iterdir()
    whole = entry.read_bytes()
    for at in range(len(whole)):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 0x11]) + whole[at + 1 :]:
            entry.write_bytes(damaged)
            assert (found := cache.load("key")) is None or is_whole(found)


def test_pickled_objects_are_not_loaded(entries):
    entries.mkdir()
    np.savez(entries / "key.npz", key=np.array(["items"]), items=np.array([{}], object))
    assert cache.load("key") is None


def test_a_folder_that_cannot_be_made_only_costs_the_bake(entries):
    entries.write_text("in the way")
    assert is_whole(cache.cached("key", lambda: ARRAYS))


def test_the_entry_used_longest_ago_goes_first(entries, monkeypatch):
    large = {"bytes": np.zeros(1 << 20, np.uint8)}
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", int(2.5 * (1 << 20)))
    for age, key in enumerate(("used", "unused")):
        cache.store(key, large)
        os.utime(entries / f"{key}.npz", (age, age))
    cache.load("used")
    cache.store("new", large)
    assert sorted(entry.stem for entry in entries.iterdir()) == ["new", "used"]
