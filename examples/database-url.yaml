# One connection URL from a Secret (username, password) and a ConfigMap (host).
# Until both exist in the namespace "databases", Ready says SourceNotFound.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: database
matchNamespace: ["app-"]
type: Opaque
sources:
  - secretRef: {namespace: databases, name: app}
  - configMapRef: {namespace: databases, name: endpoint}
computed:
  DATABASE_URL:
    template: "postgres://$(username | url):$(password | url)@$(host)/app"
target:
  keys: [DATABASE_URL]
