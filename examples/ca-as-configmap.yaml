# The CA of a cert-manager Certificate, as a ConfigMap in every namespace: in PEM, and as a truststore
# for Java (-Djavax.net.ssl.trustStore=.../truststore.p12, with no password).
# Until the Secret cert-manager/root-ca exists, Ready says SourceNotFound.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: trust
avoidNamespaces: ["kube-"]
sources:
  - secretRef: {namespace: cert-manager, name: root-ca}
computed:
  truststore.p12:
    truststore: {from: [ca.crt]}
target:
  kind: ConfigMap
  # The source also holds tls.key, which stays where it is.
  keys: [ca.crt, truststore.p12]
