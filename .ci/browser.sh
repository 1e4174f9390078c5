#!/bin/sh
# Install the browser and the Node.js that the tests use, on a new Debian machine. Run it as root.
set -eu
if ! command -v chromium >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        chromium fonts-dejavu-core
fi
if ! command -v npm >/dev/null; then
    micromamba create --quiet --yes --prefix /opt/nodejs --channel conda-forge nodejs=26
    ln -s /opt/nodejs/bin/node /opt/nodejs/bin/npm /opt/nodejs/bin/npx /usr/local/bin
fi
