#!/bin/sh
# Install the browser that the web app's tests drive, on a new Debian machine. Run it as root.
set -eu
if ! command -v chromium >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        chromium fonts-dejavu-core
fi
