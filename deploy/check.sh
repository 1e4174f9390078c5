#!/bin/sh
# Check the Compose file and the Kubernetes manifests. ci.sh installs the checkers.
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/conda/bin:$PWD/.tools/python/bin:$PATH

export EXES_API_KEY=x EXES_SERVICE_TOKEN=x POSTGRES_PASSWORD=x REDIS_PASSWORD=x S3_SECRET=x
docker-compose --profile gpu config --quiet
docker-compose --file docker-compose.yml --file deploy/compose.shared-volume.yml config --quiet

rendered=$(mktemp --suffix .yaml)
trap 'rm -f "$rendered"' EXIT
for variant in base gpu shared-volume; do
    kubectl kustomize "deploy/kubernetes/$variant" >"$rendered"
    report=$(kubernetes-validate --strict "$rendered" 2>&1) || { echo "$report"; exit 1; }
    # It only warns of a kind that it has no schema for, and so has not checked.
    if echo "$report" | grep WARN; then exit 1; fi
done
echo "The Compose file and the Kubernetes manifests are valid."
