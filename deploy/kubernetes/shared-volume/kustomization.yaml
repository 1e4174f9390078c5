# The base, with networks and models on one volume that every pod mounts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: exes
resources: [../base, storage.yaml]
patches:
  - path: pod.yaml
    target: {kind: Deployment}
