# The base, with its probe workers on NVIDIA GPUs. It needs an image with PyTorch's CUDA build.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: exes
resources: [../base]
patches:
  - path: probe-worker.yaml
configMapGenerator:
  - name: settings
    behavior: merge
    literals: [EXES_PROBE_QUEUE=gpu-probes]
