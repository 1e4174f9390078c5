# Networks and models. Its storage class must support file locks across nodes, as NFS 4 does.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: home
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
