apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: clustersecret
spec:
  version: v@VERSION@
  shortDescription: Check, explain and roll out ClusterSecrets
  description: |
    Checks ClusterSecret manifests, says why a namespace has no copy, lists who
    uses a credential, steers staged rollouts, and imports from other
    replicators. It never prints a secret value.
  caveats: |
    This plugin needs Java 17 or later, on the PATH or in JAVA_HOME.
  platforms:
    - selector:
        matchExpressions:
          - {key: os, operator: In, values: [darwin, linux]}
      uri: "@DOWNLOAD_URL@/kubectl-clustersecret.tar.gz"
      sha256: "@SHA256@"
      bin: kubectl-clustersecret
