apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 120
      containers:
        - name: exes
          startupProbe:
            exec:
              command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."]
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          # Patient, since the file also ages while Redis is away, and a restart ends a job's run.
          livenessProbe:
            exec:
              command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."]
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 8
          readinessProbe:
            exec:
              command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."]
            timeoutSeconds: 5
