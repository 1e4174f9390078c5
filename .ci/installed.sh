#!/usr/bin/env bash
# Install ExES outside the checkout, from a wheel or (with `git`) from this repository's URL.
# That leaves gensim out. Then run the demo, fetch the web app, and use that server from
# `exes-client`, installed alone on the default Python, and from a TypeScript client generated from its OpenAPI document.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; }; rm -rf "$scratch"' EXIT
cd "$scratch"

"python$(cat "$checkout/.python-version")" -m venv venv
if [ "${1:-wheel}" = git ]; then
    source="git+file://$checkout"
else
    venv/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
    source=$(echo dist/exes-*.whl)
fi
venv/bin/pip install --quiet --no-compile --constraint "$checkout/constraints.txt" "$source"

export EXES_HOME="$scratch/home" EXES_WARM=0 EXES_LOG_LEVEL=WARNING
EXES_API_KEY=$(python3 -c 'import secrets; print(secrets.token_hex())')
export EXES_API_KEY
venv/bin/exes demo >demo.txt
grep -q "would be in the top 5" demo.txt

venv/bin/exes serve --port 0 >served.txt &
server=$!
timeout 60 sh -c 'until grep -q "serving at" served.txt; do sleep 0.2; done'
url=$(grep -o 'http://[0-9.:]*' served.txt)

expect() {
    local page
    page=$(curl --silent --show-error --fail --noproxy '*' --max-time 120 "${@:3}" "$url$1")
    grep -qi "$2" <<<"$page"
}
key=(--header "Authorization: Bearer $EXES_API_KEY")
expect / "sign in"
expect /static/app.css "color" "${key[@]}"
expect "/search?network=demo&skills=kafka" "Why?" "${key[@]}"

export EXES_URL=$url no_proxy=127.0.0.1
python3 -m venv client
client/bin/pip install --quiet --constraint "$checkout/constraints.txt" "$checkout/sdk"
client/bin/python "$checkout/tests/sdk/alone.py"

cp -r "$checkout/tests/typescript" typescript
cd typescript
npm ci --silent
curl --silent --show-error --fail "${key[@]}" "$url/openapi.json" >openapi.json
npx openapi-typescript openapi.json --default-non-nullable=false -o api.d.ts 2>warnings.txt
npx tsc >>warnings.txt || true
if [ -s warnings.txt ]; then cat warnings.txt; exit 1; fi
node counterfactual.js
echo "Installed from ${1:-wheel}: the demo ran, and the web app and both clients worked."
