# A password that proves itself in staging before it reaches production, and restarts the workloads
# that ask for it. Until the Secret databases/orders exists, Ready says SourceNotFound.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: orders-db
matchNamespace: ["orders-"]
sources:
  - secretRef: {namespace: databases, name: orders}
safeguards:
  revocationLimit: 10%
  requiredKeys: [password]
rollout:
  restart: OptIn
  stages:
    - name: staging
      matchNamespace: ["orders-staging$"]
      approval: true
  undoOnFailure: true
