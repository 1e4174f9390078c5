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
          env:
            # Required, or each pod would keep networks of its own and lose them.
            - name: EXES_STORAGE_URL
              valueFrom:
                secretKeyRef: {name: secrets, key: EXES_STORAGE_URL}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: home
          emptyDir: {}
        - name: scratch
          emptyDir: {}
