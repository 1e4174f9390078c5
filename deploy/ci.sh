#!/bin/sh
# Install what the cluster's tests and check.sh need on a new Debian machine. Run it as root.
set -eu
cd "$(dirname "$0")/.."
tools=.tools
mkdir -p $tools
echo "*" >$tools/.gitignore

packages=
command -v redis-server >/dev/null || packages="$packages redis-server"
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || packages="$packages postgresql"
command -v bindfs >/dev/null || packages="$packages bindfs"
if [ -n "$packages" ]; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages
fi

if [ ! -x $tools/conda/bin/docker-compose ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/conda" --channel conda-forge \
        docker-compose kubernetes-client
fi
if [ ! -x $tools/s3/bin/weed ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/s3" --channel conda-forge seaweedfs=4.18
fi
if [ ! -x $tools/python/bin/kubernetes-validate ]; then
    python3 -m venv $tools/python
    $tools/python/bin/pip install --quiet kubernetes-validate==1.37.0
fi
