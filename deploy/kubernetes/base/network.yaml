# Only the gateway takes connections from outside the namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: inside-only
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: NotIn, values: [gateway]}
  ingress:
    - from:
        - podSelector: {}
