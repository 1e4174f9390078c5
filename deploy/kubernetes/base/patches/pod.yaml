apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exes
          image: exes
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: secrets}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: home
          persistentVolumeClaim: {claimName: home}
        - name: scratch
          emptyDir: {}
