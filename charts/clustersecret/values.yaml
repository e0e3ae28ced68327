controller:
  # The hook Jobs run this image too.
  image:
    # No image is published: this is the name that a local build gives it. See docs/install.md.
    repository: clustersecret-controller
    # Empty means the chart's appVersion.
    tag: ""
    # Such as sha256:0123…. It takes the place of the tag.
    digest: ""
    # Always, IfNotPresent or Never.
    pullPolicy: IfNotPresent
  # One replica leads; the others stand by with warm caches.
  replicas: 1
  # How many copies are written at the same time.
  workers: 16
  # The most API requests a second. 0 means no limit of our own.
  apiRateLimit: 0
  # Keep a finalizer on each namespace that holds a copy. false also removes those that are there.
  namespaceFinalizers: true
  # The heap is half of the memory limit.
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 256Mi
  serviceAccount:
    # Annotations for the controller's ServiceAccount.
    annotations: {}
  # Environment variables for the controller alone. They win over `env`.
  env: []

webhook:
  # The webhook's image.
  image:
    # No image is published: this is the name that a local build gives it. See docs/install.md.
    repository: clustersecret-webhook
    # Empty means the chart's appVersion.
    tag: ""
    # Such as sha256:0123…. It takes the place of the tag.
    digest: ""
    # Always, IfNotPresent or Never.
    pullPolicy: IfNotPresent
  # While no replica is ready, ClusterSecrets cannot be created or edited. Replication goes on.
  replicas: 2
  # The port that the API server calls. A private GKE cluster lets 10250 through its firewall.
  port: 8443
  # The port of /healthz, /readyz and /metrics.
  metricsPort: 8080
  # For an API server that cannot reach Pod IPs. Needs both ports free on the node, a node for each
  # replica, and a namespace at the `privileged` Pod Security level.
  hostNetwork: false
  # Warn about missing sources and foreign Secrets. false takes away the webhook's right to read
  # Secrets in other namespaces.
  secretLookups: true
  # Deny writes of copies in terminating namespaces, and warn people who edit a copy.
  copyGuard: true
  # Annotations for both webhook configurations, such as those of a CA injector.
  configurationAnnotations: {}
  # Where the serving certificate comes from.
  certificate:
    # selfSigned: the webhook makes and renews it, and keeps caBundle right.
    # certManager: cert-manager issues it and injects the CA.
    # existingSecret: you provide it.
    mode: selfSigned
    # For certManager: your issuer, as {name, kind, group}. Empty makes a CA and an Issuer for it.
    issuerRef: {}
    # For certManager: the certificate's common name, of at most 64 characters. Empty means its first
    # DNS name, or the Service's name if that is too long.
    commonName: ""
    # For existingSecret: a Secret in the release's namespace with tls.crt and tls.key, valid for
    # the name FULLNAME-webhook.NAMESPACE.svc. Changes are followed with no restart.
    secretName: ""
    # For existingSecret: the CA's certificates as PEM text. If it is empty, name a CA injector in
    # configurationAnnotations.
    caBundle: ""
  # The heap is half of the memory limit.
  resources:
    requests:
      cpu: 25m
      memory: 128Mi
    limits:
      memory: 256Mi
  serviceAccount:
    # Annotations for the webhook's ServiceAccount.
    annotations: {}
  # Environment variables for the webhook alone. They win over `env`.
  env: []

# Confine both processes to these namespaces and the release's own: at most 100, which must exist. Their
# rights on Secrets, ConfigMaps, ServiceAccounts and workloads then come from a Role in each. Empty means
# all namespaces. See docs/confined.md.
namespaces: []

# Let ClusterSecrets use `serviceAccounts`. false removes the webhook for them and the controller's
# rights on ServiceAccounts, and such a ClusterSecret is refused.
pullSecrets: true

# Let sources and copies be ConfigMaps. false removes both processes' rights on ConfigMaps, and such a
# ClusterSecret is refused.
configMaps: true

# Let ClusterSecrets restart the workloads that use their copies. false removes the controller's rights
# on workloads and Pods: such a ClusterSecret is then refused, and every stage waits for approval.
restarts: true

# true makes Replace the default conflictPolicy: a foreign Secret with a copy's name is taken over.
# Unset means false.
replace_existing:

takeover:
  # Take over from the Python operator even if some stored ClusterSecrets would be Invalid.
  allowInvalid: false

# Run a Job before `helm uninstall` that stops the controller and removes the namespace finalizers.
# Argo CD never runs it: there, sync controller.namespaceFinalizers=false before you delete the
# Application. See docs/gitops.md.
uninstallHook: true

rbac:
  # false leaves out every role and binding, the hook Jobs' too. docs/install.md shows how to list them.
  create: true

# error, warn, info, debug or trace. No level shows a Secret's values.
logLevel: info
# text or json.
logFormat: text

# Environment variables for both processes, as in a container. BLOCKED_LABELS lists, with commas, the
# prefixes of labels that do not pass from a ClusterSecret to its copies (default: app.kubernetes.io).
env: []

# More objects for this release; each is rendered as a template. ClusterSecrets among them are marked
# helm.sh/resource-policy: keep, so neither uninstalling nor taking one out of this list revokes its
# copies. To revoke them, take it out and then `kubectl delete clustersecret NAME`.
extraObjects: []

# Labels for every object and Pod of the chart, but not for extraObjects or the CRD.
commonLabels: {}
# Pull secrets for the images. They must exist before the install, since a hook Job runs first.
imagePullSecrets: []
# Node labels that every Pod needs, the hook Jobs' too.
nodeSelector: {}
# Tolerations of every Pod.
tolerations: []
# Affinity of every Pod.
affinity: {}
# Spread constraints for both Deployments. The chart adds each one's labelSelector. If this is empty,
# the Pods prefer different nodes and zones.
topologySpreadConstraints: []
# Priority class of every Pod.
priorityClassName: ""
# Annotations for the Deployments' Pods. Their values are rendered as templates.
podAnnotations: {}
# Labels for the Deployments' Pods.
podLabels: {}
# Security context of every Pod. The images run as 65532, or as any UID that you or OpenShift give.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
# Security context of every container.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podDisruptionBudget:
  # Let a drain evict only one Pod of each Deployment at a time.
  enabled: true

networkPolicy:
  # Close all ports of both Deployments' Pods but those below.
  enabled: false
  # Peers that may call the webhook; they must include the API server. Empty means any.
  webhookFrom: []
  # Peers that may scrape metrics. Empty means any.
  metricsFrom: []
  # Egress rules. The processes talk to the API server by its IP address. For sources in other clusters,
  # add their ports, and DNS.
  egress:
    - ports:
        - {port: 443, protocol: TCP}
        - {port: 6443, protocol: TCP}

serviceMonitor:
  # Make a ServiceMonitor, and the Services that it needs, for the Prometheus Operator.
  enabled: false
  # Labels by which your Prometheus selects it.
  labels: {}
  # How often to scrape.
  interval: 30s
  # Relabelings of the targets, such as one that sets a cluster label.
  relabelings: []
  # Relabelings of the scraped series.
  metricRelabelings: []

# The label that tells clusters apart in your Prometheus, for the alerts and the dashboard. With one
# cluster, the series need not have it.
clusterLabel: cluster

prometheusRule:
  # Make a PrometheusRule with the alerts that docs/operations.md lists.
  enabled: false
  # Labels by which your Prometheus selects it.
  labels: {}
  # How long a fault must last before its alert fires, such as {ClusterSecretSyncFailing: 1h}.
  durations: {}

dashboard:
  # Make a ConfigMap with a Grafana dashboard.
  enabled: false
  # Labels by which Grafana's sidecar finds it.
  labels:
    grafana_dashboard: "1"

# The cluster's DNS domain, for the longest name in the webhook's certificate.
kubernetesClusterDomain: cluster.local
# Replaces the chart's name in labels and object names.
nameOverride: ""
# Replaces the prefix of all object names.
fullnameOverride: ""

# From the Python operator's chart: replaces controller.resources.
resources: {}
# From the Python operator's chart: image.replace_existing counts while replace_existing is unset.
# image.repository and image.tag are refused, since they name the Python image.
image: {}
