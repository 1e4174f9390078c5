import os
import subprocess
import sys

HEAD = "from exes_core.kernels import kernel\n"
CALLER = HEAD + "from inner import value\n@kernel\ndef outer():\n    return value()\n"
REPORT = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"


def run(folder, value):
    (folder / "inner.py").write_text(f"{HEAD}@kernel\ndef value():\n    return {value}\n")
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", REPORT]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_kernels_are_cached_away_from_an_unwritable_install_and_never_go_stale(tmp_path):
    (tmp_path / "outer.py").write_text(CALLER)
    (tmp_path / "__pycache__").touch()  # A file in its place stops even root from writing there.
    assert [run(tmp_path, value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
