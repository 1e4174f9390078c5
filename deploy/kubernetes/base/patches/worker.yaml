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
          readinessProbe:
            exec:
              command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."]
