#!/bin/sh
# Check that the pinned dependencies have wheels for ARM and x86 Linux, on the Python of
# .python-version. ci.sh installs uv.
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/python/bin:$PATH

# uv does not read pip's settings.
index=${PIP_INDEX_URL:-$(pip config get global.index-url 2>/dev/null || true)}
[ -z "$index" ] || export UV_DEFAULT_INDEX="${UV_DEFAULT_INDEX:-$index}"

for machine in aarch64 x86_64; do
    uv pip compile --quiet --no-python-downloads --only-binary :all: pyproject.toml \
        --constraint constraints.txt --python-version "$(cat .python-version)" \
        --python-platform "$machine-manylinux_2_28" >/dev/null
    echo "$machine Linux has a wheel for every dependency in pyproject.toml."
done
