# patches/ adds what all of these have in common, and autoscaling.yaml sets their replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: job-worker
  labels: {role: worker}
spec:
  selector:
    matchLabels: {app: job-worker}
  template:
    metadata:
      labels: {app: job-worker}
    spec:
      containers:
        - name: exes
          command: [exes, worker, jobs]
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 12Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: interactive-worker
  labels: {role: worker}
spec:
  selector:
    matchLabels: {app: interactive-worker}
  template:
    metadata:
      labels: {app: interactive-worker}
    spec:
      containers:
        - name: exes
          command: [exes, worker, interactive]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 4Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: probe-worker
  labels: {role: worker}
spec:
  selector:
    matchLabels: {app: probe-worker}
  template:
    metadata:
      labels: {app: probe-worker}
    spec:
      containers:
        - name: exes
          command: [exes, worker, probes]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 4Gi}
