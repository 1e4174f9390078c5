apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: exes
          ports:
            - containerPort: 8000
          startupProbe:
            httpGet: {path: /healthz, port: 8000}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: 8000}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: 8000}
            timeoutSeconds: 5
          # Requests still arrive for a moment after a pod is told to stop.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
