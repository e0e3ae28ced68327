# A CA's certificate for everyone to trust. Its private key stays where it is.
# Until the Secret certificates/root-ca exists, Ready says SourceNotFound.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: internal-ca
avoidNamespaces: ["kube-"]
type: Opaque
sources:
  - secretRef: {namespace: certificates, name: root-ca}
    keys: [tls.crt]
    rename: {tls.crt: ca.crt}
