# A root for the clients, and a certificate for their server, from one Secret as cert-manager writes it.
# When the root is replaced, the clients get both roots, then the server its new certificate, and then the old root goes.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: shop-roots
matchNamespace: ["shop-"]
sources:
  - secretRef: {namespace: pki, name: shop}
    keys: [ca.crt]
computed:
  bundle.pem:
    bundle: {from: [ca.crt], retain: 24h, dropExpired: true}
target:
  kind: ConfigMap
  keys: [bundle.pem]
rollout:
  restart: OptIn
---
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: shop-tls
matchNamespace: ["shop-api$"]
type: kubernetes.io/tls
sources:
  - secretRef: {namespace: pki, name: shop}
    keys: [tls.crt, tls.key]
safeguards:
  trustedBy: shop-roots
rollout:
  restart: OptIn
