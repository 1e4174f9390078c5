# patches/ adds what all of these have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: {role: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      containers:
        - name: exes
          command: [exes, serve, gateway]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app: gateway}
  ports:
    - port: 8000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranker
  labels: {role: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app: ranker}
  template:
    metadata:
      labels: {app: ranker}
    spec:
      containers:
        - name: exes
          command: [exes, serve, ranker]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ranker
spec:
  selector: {app: ranker}
  ports:
    - port: 8000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: teamformer
  labels: {role: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app: teamformer}
  template:
    metadata:
      labels: {app: teamformer}
    spec:
      containers:
        - name: exes
          command: [exes, serve, teamformer]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: teamformer
spec:
  selector: {app: teamformer}
  ports:
    - port: 8000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pruning
  labels: {role: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app: pruning}
  template:
    metadata:
      labels: {app: pruning}
    spec:
      containers:
        - name: exes
          command: [exes, serve, pruning]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: pruning
spec:
  selector: {app: pruning}
  ports:
    - port: 8000
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: explainer
  labels: {role: service}
spec:
  replicas: 2
  selector:
    matchLabels: {app: explainer}
  template:
    metadata:
      labels: {app: explainer}
    spec:
      containers:
        - name: exes
          command: [exes, serve, explainer]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: explainer
spec:
  selector: {app: explainer}
  ports:
    - port: 8000
