# Networks and models. Every node must be able to mount its storage class, as with NFS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: home
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
