#!/usr/bin/env bash
# Build the Dockerfile with no engine and no registry, and use the image. Run it as root, on Debian,
# after ci.sh. This machine's Debian release, with conda-forge's Python, stands in for the base images.
set -euo pipefail
cd "$(dirname "$0")/.."

# In a mount namespace of its own, so that no mount outlives it.
if [ -z "${IMAGE_SCRATCH:-}" ]; then
    IMAGE_SCRATCH=$(mktemp -d)
    export IMAGE_SCRATCH
    trap 'rm -rf --one-file-system "$IMAGE_SCRATCH"' EXIT
    unshare --mount "$PWD/deploy/image.sh"
    exit
fi
scratch=$IMAGE_SCRATCH
export BUILDAH_ISOLATION=chroot
buildah() { command buildah --root "$scratch/images" --runroot "$scratch/run" "$@"; }
step() { echo "[$SECONDS s] $1"; }

step "Making the base image"
# shellcheck disable=SC1091
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Codename: $release" | sed -n 1p)
apt-config dump Acquire >"$scratch/apt.conf"
base=$(buildah from scratch)
mmdebstrap --quiet --variant=apt --include=g++,libc6-dev,passwd \
    --aptopt="$scratch/apt.conf" "$release" "$scratch/base.tar" "${mirror:?Run apt-get update}"
buildah add --quiet "$base" "$scratch/base.tar" / >/dev/null
micromamba create --quiet --yes --prefix "$scratch/python" --relocate-prefix /usr/local \
    --channel conda-forge "python=$(cat .python-version)" pip
buildah add --quiet "$base" "$scratch/python" /usr/local >/dev/null
buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin "$base"
mapfile -t names < <(awk '$1 == "FROM" {print $2}' deploy/Dockerfile)
buildah tag "$(buildah commit --quiet "$base" base)" "${names[@]}"

# This machine's pip fetches them, so its indexes, certificates and local wheels all apply.
step "Fetching wheels"
download=("python$(cat .python-version)" -m pip download -qq --dest "$scratch/pip/wheels")
"${download[@]}" --constraint constraints.txt . hatchling smart-open cython setuptools wheel
"${download[@]}" --no-deps --no-binary gensim gensim==4.4.0
printf '[global]\nno-index = true\nfind-links = /etc/xdg/pip/wheels\nquiet = 1\n' >"$scratch/pip/pip.conf"

step "Building"
buildah bud --pull-never --volume "$scratch/pip:/etc/xdg/pip:ro" --file deploy/Dockerfile --tag exes .

step "Running"
# `buildah run` has no read-only root, so chroot runs it, with the image's user and environment.
container=$(buildah from --pull-never exes)
root=$(buildah mount "$container")
setting() { buildah inspect --type image --format "{{with .OCIv1.Config}}$1{{end}}" exes; }
mapfile -t environment < <(setting '{{range .Env}}{{println .}}{{end}}' | grep .)
for folder in data tmp; do mount --bind "$root/$folder" "$root/$folder"; done
mount --rbind /dev "$root/dev"
mount --types proc proc "$root/proc"
mount --options remount,bind,ro "$root"
cp -r --parents deploy/image "$root/tmp"
run() {
    timeout 600 chroot --userspec "$(setting '{{.User}}')" "$root" \
        env --ignore-environment --chdir "$(setting '{{.WorkingDir}}')" "${environment[@]}" "$@"
}
run sh -c 'sleep 0 && find /tmp -mmin -1 | grep -q .' # The manifests' probes and hooks use these.
run PYTHONPATH=/tmp python -m deploy.image.check
step "Done"
