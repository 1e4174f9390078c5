# The backlogs are the gateway's metrics. They need an external metrics adapter, such as
# prometheus-adapter; without one, workers scale up on CPU alone, and never down.
# The CPU target keeps busy workers when nothing waits. It is below one core, since a worker is
# one process, and often fills no more than that.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: job-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: job-worker}
  minReplicas: 1
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 700m}
    - type: External
      external:
        metric:
          name: exes_queue_jobs
          selector:
            matchLabels: {lane: bulk}
        target: {type: AverageValue, averageValue: "20"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: interactive-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: interactive-worker}
  minReplicas: 1
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 700m}
    - type: External
      external:
        metric:
          name: exes_queue_jobs
          selector:
            matchLabels: {lane: interactive}
        target: {type: AverageValue, averageValue: "1"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: probe-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: probe-worker}
  minReplicas: 1
  maxReplicas: 50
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
            matchLabels: {queue: probes}
        target: {type: AverageValue, averageValue: "2"}
