#!/bin/sh
# Install what the cluster's tests and the checks in this folder need on a new Debian machine. Run it as root.
set -eu
cd "$(dirname "$0")/.."
tools=.tools
mkdir -p $tools
echo "*" >$tools/.gitignore

packages=
command -v redis-server >/dev/null || packages="$packages redis-server"
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || packages="$packages postgresql"
for program in bindfs buildah mmdebstrap openssl; do
    command -v $program >/dev/null || packages="$packages $program"
done
if [ -n "$packages" ]; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages
fi

if [ ! -x $tools/conda/bin/docker-compose ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/conda" --channel conda-forge docker-compose
fi
if [ ! -x $tools/kubernetes/bin/kube-apiserver ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/kubernetes" --channel conda-forge \
        kubernetes-server=1.34 kubernetes-client=1.34 etcd
fi
if [ ! -x $tools/pgvector/bin/postgres ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/pgvector" --channel conda-forge postgresql pgvector
fi
if [ ! -x $tools/s3/bin/weed ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/s3" --channel conda-forge seaweedfs=4.18
fi
if [ ! -x $tools/opensearch/bin/opensearch ]; then
    micromamba create --quiet --yes --prefix "$PWD/$tools/opensearch" --channel conda-forge opensearch=3.5
fi
if [ ! -x $tools/python/bin/uv ]; then
    python3 -m venv $tools/python
    $tools/python/bin/pip install --quiet uv==0.14.1
fi
