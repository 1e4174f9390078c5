#!/bin/sh
# Check that the pinned dependencies have wheels for ARM and x86 Linux, on every Python that
# pyproject.toml admits. The image has no compiler. ci.sh installs uv.
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/python/bin:$PATH

# uv does not read pip's settings.
index=${PIP_INDEX_URL:-$(pip config get global.index-url 2>/dev/null || true)}
[ -z "$index" ] || export UV_DEFAULT_INDEX="${UV_DEFAULT_INDEX:-$index}"

minors=$(sed -n 's/^requires-python = ">=3\.\([0-9]*\),<3\.\([0-9]*\)"$/\1 \2/p' pyproject.toml)
: "${minors:?requires-python must read >=3.A,<3.B}"
for minor in $(seq "${minors% *}" $((${minors#* } - 1))); do
    for machine in aarch64 x86_64; do
        uv pip compile --quiet --no-python-downloads --only-binary :all: pyproject.toml \
            --constraint constraints.txt --python-version "3.$minor" \
            --python-platform "$machine-manylinux_2_28" >/dev/null
        echo "Python 3.$minor on $machine Linux has a wheel for every dependency."
    done
done
