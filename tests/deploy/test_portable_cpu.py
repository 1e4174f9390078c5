import pytest

from deploy.image.portable_cpu import X86_64_V3, target


@pytest.mark.parametrize(
    ("machine", "flags", "expected"),
    [
        ("x86_64", X86_64_V3 | {"avx512f"}, "x86-64-v3"),
        ("x86_64", X86_64_V3 - {"avx2"}, None),
        ("x86_64", None, None),
        ("aarch64", None, "generic"),
    ],
)
def test_a_cpu_is_given_only_code_that_it_can_run(tmp_path, machine, flags, expected):
    cpuinfo = tmp_path / "cpuinfo"
    if flags:
        cpuinfo.write_text(f"processor\t: 0\nflags\t\t: {' '.join(flags)}\n")
    assert target(machine, cpuinfo) == expected
