"""Have numba target a class of CPUs, since its cache is otherwise valid for one model only.

The image imports this whenever Python starts, because numba reads its target once. A fixed `ENV`
would crash an x86 CPU without AVX2; here, that one compiles for itself on first use.
"""

import os
from pathlib import Path

# As Linux names them: `pni` is SSE3, and `abm` LZCNT.
X86_64_V2 = {"cx16", "lahf_lm", "popcnt", "pni", "sse4_1", "sse4_2", "ssse3"}
X86_64_V3 = X86_64_V2 | {"avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe", "xsave"}


def target(machine: str, cpuinfo: Path) -> str | None:
    if machine == "aarch64":
        return "generic"
    try:
        with cpuinfo.open(encoding="utf-8") as lines:
            flags = next((line.split() for line in lines if line.startswith("flags")), [])
    except OSError:
        return None
    return "x86-64-v3" if X86_64_V3.issubset(flags) else None


def choose() -> None:
    if "NUMBA_CPU_NAME" not in os.environ and (
        name := target(os.uname().machine, Path("/proc/cpuinfo"))
    ):
        os.environ.update(NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES="")
