# A pull secret from a registry token that arrives as a bare password.
# Until the Secret credentials/registry-token exists, Ready says SourceNotFound.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: cloud-registry
matchNamespace: ["web-"]
type: kubernetes.io/dockerconfigjson
sources:
  - secretRef: {namespace: credentials, name: registry-token}
computed:
  .dockerconfigjson:
    dockerConfig:
      registry: registry.example.com
      username: AWS
      password: $(token | trim)
target:
  keys: [.dockerconfigjson]
serviceAccounts: [default]
