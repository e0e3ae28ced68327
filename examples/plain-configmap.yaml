# Settings that are no secret, as a ConfigMap in every team's namespace.
apiVersion: clustersecret.io/v1
kind: ClusterSecret
metadata:
  name: cluster-facts
matchNamespace: ["team-"]
stringData:
  region: eu-west-1
  proxy: http://proxy.example.com:3128
target:
  kind: ConfigMap
