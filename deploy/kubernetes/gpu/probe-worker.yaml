apiVersion: apps/v1
kind: Deployment
metadata:
  name: probe-worker
spec:
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: exes
          command: [exes, worker, gpu-probes]
          resources:
            limits: {nvidia.com/gpu: 1, memory: 8Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: probe-worker
spec:
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 700m}
    - type: External
      external:
        metric:
          name: exes_queue_probes
          selector:
            matchLabels: {queue: gpu-probes}
        target: {type: AverageValue, averageValue: "2"}
