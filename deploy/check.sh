#!/usr/bin/env bash
# Validate the Compose file, and apply the Kubernetes manifests to a real API server, which runs no
# pods. ci.sh installs the programs.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/kubernetes/bin:$PWD/.tools/conda/bin:$PATH

export EXES_API_KEY=x EXES_SERVICE_TOKEN=x POSTGRES_PASSWORD=x REDIS_PASSWORD=x S3_SECRET=x
docker-compose --profile gpu config --quiet
docker-compose --file docker-compose.yml --file deploy/compose.shared-volume.yml config --quiet

scratch=$(mktemp -d)
servers=()
stop() {
    for server in "${servers[@]}"; do kill "$server" && wait "$server" || true; done
    rm -rf "$scratch"
}
trap stop EXIT
start() {
    timeout --kill-after 5 300 "$@" >>"$scratch/log" 2>&1 &
    servers=($! "${servers[@]}") # The API server must stop before etcd does.
}

read -r store peer api < <(python3 -c 'import socket
print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]))')
store=http://127.0.0.1:$store peer=http://127.0.0.1:$peer token=$(openssl rand -hex 24)
echo "$token,admin,admin,system:masters" >"$scratch/tokens"
openssl genrsa -out "$scratch/key" 2048 2>/dev/null
start etcd --data-dir "$scratch/etcd" --listen-client-urls "$store" --advertise-client-urls "$store" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
start kube-apiserver --etcd-servers "$store" --cert-dir "$scratch" --secure-port "$api" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --token-auth-file "$scratch/tokens" --authorization-mode RBAC \
    --service-account-issuer exes --service-cluster-ip-range 10.0.0.0/24 \
    --service-account-key-file "$scratch/key" --service-account-signing-key-file "$scratch/key"

# So that kubectl can reach no cluster of yours.
export KUBECONFIG=$scratch/config KUBECACHEDIR=$scratch/cache no_proxy=127.0.0.1 NO_PROXY=127.0.0.1
touch "$KUBECONFIG"
kube() {
    kubectl --server "https://127.0.0.1:$api" --certificate-authority "$scratch/apiserver.crt" \
        --token "$token" --warnings-as-errors "$@"
}
until kube get --raw /readyz >/dev/null 2>&1; do
    if ((SECONDS > 120)); then tail -n 30 "$scratch/log"; exit 1; fi
    sleep 0.5
done

# Pod Security refuses only pods. Of a Deployment it warns, and a warning fails here.
kube create namespace exes >/dev/null
kube label namespace exes pod-security.kubernetes.io/{enforce,warn}=restricted >/dev/null
apply() { kube apply --validate=strict --filename - "$@"; }

must_refuse() {
    if said=$(kubectl kustomize deploy/kubernetes/base | sed "$1" | apply --dry-run=server 2>&1) ||
        ! grep -q "$2" <<<"$said"; then
        echo "The API server should have refused $1 with '$2': $said"
        exit 1
    fi
}
must_refuse s/livenessProbe/livelinessProbe/ "unknown field"
must_refuse "s/runAsNonRoot: true/runAsNonRoot: false/" "violate PodSecurity"

for variant in base gpu shared-volume; do
    kubectl kustomize "deploy/kubernetes/$variant" >"$scratch/rendered.yaml"
    count=$(apply <"$scratch/rendered.yaml" | grep -c created)
    kube delete --wait=false --filename "$scratch/rendered.yaml" >/dev/null
    echo "The API server accepted the $count objects of $variant."
done
