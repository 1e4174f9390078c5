apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: exes
          env:
            - {name: EXES_STORAGE_URL, $patch: delete}
      volumes:
        - name: home
          emptyDir: null
          persistentVolumeClaim: {claimName: home}
