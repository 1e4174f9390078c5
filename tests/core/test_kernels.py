import os
import subprocess
import sys

HEAD = "from exes_core.kernels import kernel\n"
CALLER = HEAD + "from inner import value\n@kernel\ndef outer():\n    return value()\n"
REPORT = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"


def run(folder, value, **settings):
    (folder / "inner.py").write_text(f"{HEAD}@kernel\ndef value():\n    return {value}\n")
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")} | settings
    command = [sys.executable, "-B", "-c", REPORT]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_kernels_are_cached_away_from_an_unwritable_install_and_never_go_stale(tmp_path):
    (tmp_path / "outer.py").write_text(CALLER)
    (tmp_path / "__pycache__").touch()  # A file in its place stops even root from writing there.
    assert [run(tmp_path, value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_prebuilt_kernels_are_only_read_and_others_are_compiled_elsewhere(tmp_path):
    (tmp_path / "outer.py").write_text(CALLER)
    built, own = tmp_path / "built", tmp_path / "own"
    assert run(tmp_path, 1, NUMBA_CACHE_DIR=str(built)) == ["1", "0"]
    shipped = sorted(built.rglob("*"))
    settings = {"EXES_KERNELS": str(built), "NUMBA_CACHE_DIR": str(own)}
    assert run(tmp_path, 1, **settings) == ["1", "1"]
    assert not list(own.rglob("*.nbi"))
    assert [run(tmp_path, 2, **settings) for _ in range(2)] == [["2", "0"], ["2", "1"]]
    assert sorted(built.rglob("*")) == shipped
