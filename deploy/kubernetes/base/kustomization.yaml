# PostgreSQL, Redis and an S3 bucket are yours to provide. docs/deployment.md lists the secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: exes
resources: [network.yaml, services.yaml, workers.yaml, autoscaling.yaml]
patches:
  - path: patches/pod.yaml
    target: {kind: Deployment}
  - path: patches/service.yaml
    target: {kind: Deployment, labelSelector: role=service}
  - path: patches/worker.yaml
    target: {kind: Deployment, labelSelector: role=worker}
configMapGenerator:
  - name: settings
    literals:
      - EXES_HOME=/data
      - EXES_HOST=0.0.0.0
      - EXES_THREADS=2
      - EXES_ALIVE_FILE=/tmp/alive
      - EXES_RANKER_URL=http://ranker:8000
      - EXES_TEAMFORMER_URL=http://teamformer:8000
      - EXES_PRUNING_URL=http://pruning:8000
      - EXES_EXPLAINER_URL=http://explainer:8000
