# Two registries' credentials in one pull secret, which each default ServiceAccount gets.
# Until both sources exist, Ready says SourceNotFound.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: registries
matchNamespace: ["app-"]
type: kubernetes.io/dockerconfigjson
sources:
  - secretRef: {namespace: credentials, name: internal-registry}
  - secretRef: {namespace: credentials, name: vendor-registry}
target:
  name: pull-secret
serviceAccounts: [default]
