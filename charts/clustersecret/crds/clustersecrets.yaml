# Outside status, the schema describes and never judges: no types, enums or defaults, and unknown
# fields are kept. So every mistake reaches the webhook, which lists them all and quotes no value,
# and a misspelt field is refused where pruning it would silently select every namespace.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustersecrets.clustersecret.io
  annotations:
    # Deleting the CRD would delete every ClusterSecret, and their copies with them.
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    # The oldest Python charts had it in templates/, so an upgrade from them would delete it.
    helm.sh/resource-policy: keep
spec:
  group: clustersecret.io
  scope: Cluster
  names:
    kind: ClusterSecret
    plural: clustersecrets
    singular: clustersecret
    shortNames: [csec]
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: .type}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Synced, type: integer, jsonPath: .status.synced}
        - {name: Matched, type: integer, jsonPath: .status.matched}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Kind, type: string, jsonPath: .target.kind, priority: 1}
        - {name: Target, type: string, jsonPath: .target.name, priority: 1}
        - {name: Last sync, type: date, jsonPath: .status.lastSyncTime, priority: 1}
      schema:
        openAPIV3Schema:
          description: >-
            A ClusterSecret puts a Secret or a ConfigMap into every selected namespace and keeps it right. Its fields are at
            the top level; there is no spec.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            matchNamespace:
              description: >-
                A list of regular expressions. A namespace is selected if one of them matches the start of its
                name, as with Python's re.match: "team-" selects team-a, and "prod$" selects only prod. Absent
                selects every namespace, and an empty list selects none.
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: A regular expression, not a glob.
                x-kubernetes-preserve-unknown-fields: true
            avoidNamespaces:
              description: >-
                A list of regular expressions, read like matchNamespace. A namespace that one of them matches
                is never selected.
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: A regular expression, not a glob.
                x-kubernetes-preserve-unknown-fields: true
            namespaceSelector:
              description: A label selector that a namespace must match as well as matchNamespace.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                matchLabels:
                  description: A map of labels that the namespace must all have.
                  x-kubernetes-preserve-unknown-fields: true
                matchExpressions:
                  description: A list of requirements that the namespace's labels must all meet.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: One requirement.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      key:
                        description: The label's key.
                        x-kubernetes-preserve-unknown-fields: true
                      operator:
                        description: In, NotIn, Exists or DoesNotExist.
                        x-kubernetes-preserve-unknown-fields: true
                      values:
                        description: A list of label values, for In and NotIn only.
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A label value.
                          x-kubernetes-preserve-unknown-fields: true
            anyOf:
              description: >-
                A list of terms, of which a namespace must match one, as well as the fields above.
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: One term. A namespace must match each field that it has.
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  matchNamespace:
                    description: A list of regular expressions, read like the one at the top level.
                    x-kubernetes-preserve-unknown-fields: true
                    items:
                      description: A regular expression, not a glob.
                      x-kubernetes-preserve-unknown-fields: true
                  namespaceSelector:
                    description: A label selector, read like the one at the top level.
                    x-kubernetes-preserve-unknown-fields: true
            type:
              description: >-
                The copies' Secret type, such as kubernetes.io/tls. Absent means Opaque, whatever type a
                source has. Service account and bootstrap token types are refused.
              x-kubernetes-preserve-unknown-fields: true
            data:
              description: >-
                A map from key to base64 value, as in a Secret. Or valueFrom alone, to copy another Secret.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                valueFrom:
                  description: >-
                    Takes all data from one source Secret, and follows its changes. Not together with other
                    keys in data, or with sources.
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    secretKeyRef:
                      description: The source. Whoever writes this ClusterSecret must be allowed to get it.
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          description: The source's name.
                          x-kubernetes-preserve-unknown-fields: true
                        namespace:
                          description: The source's namespace.
                          x-kubernetes-preserve-unknown-fields: true
                        keys:
                          description: >-
                            A list of the keys to copy. Absent means all. A key that the source lacks is
                            skipped.
                          x-kubernetes-preserve-unknown-fields: true
                          items:
                            description: A key of the source.
                            x-kubernetes-preserve-unknown-fields: true
            stringData:
              description: A map from key to plain text value. It wins over data and sources.
              x-kubernetes-preserve-unknown-fields: true
            sources:
              description: >-
                A list of Secrets and ConfigMaps to take data from, whose changes are followed. Later ones win over
                earlier ones, and data wins over them all. Several .dockerconfigjson values are merged
                registry by registry. Not together with data.valueFrom.
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: One source.
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  secretRef:
                    description: The source. Whoever writes this ClusterSecret must be allowed to get it.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        description: The source's name.
                        x-kubernetes-preserve-unknown-fields: true
                      namespace:
                        description: The source's namespace.
                        x-kubernetes-preserve-unknown-fields: true
                      cluster:
                        description: >-
                          The cluster that holds the source: the name of a Secret that registers it, in the
                          controller's namespace. Whoever writes this ClusterSecret must be allowed to get that
                          Secret. Absent means this cluster.
                        x-kubernetes-preserve-unknown-fields: true
                  configMapRef:
                    description: >-
                      A ConfigMap as the source, in place of secretRef. Whoever writes this ClusterSecret must
                      be allowed to get it.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        description: The source's name.
                        x-kubernetes-preserve-unknown-fields: true
                      namespace:
                        description: The source's namespace.
                        x-kubernetes-preserve-unknown-fields: true
                      cluster:
                        description: >-
                          The cluster that holds the source: the name of a Secret that registers it, in the
                          controller's namespace. Whoever writes this ClusterSecret must be allowed to get that
                          Secret. Absent means this cluster.
                        x-kubernetes-preserve-unknown-fields: true
                  keys:
                    description: >-
                      A list of the keys to copy. Absent means all. A key that the source lacks is an error,
                      unless the source is optional.
                    x-kubernetes-preserve-unknown-fields: true
                    items:
                      description: A key of the source.
                      x-kubernetes-preserve-unknown-fields: true
                  rename:
                    description: A map from a key of the source to the key that it has in the copies.
                    x-kubernetes-preserve-unknown-fields: true
                  optional:
                    description: >-
                      true or false (the default). If true, the copies are written even when this source or
                      one of its keys is missing.
                    x-kubernetes-preserve-unknown-fields: true
            computed:
              description: >-
                A map from key to recipe. A recipe reads the keys that sources, data and stringData give, and
                its value wins over them.
              x-kubernetes-preserve-unknown-fields: true
              additionalProperties:
                description: One recipe, with exactly one of template, dockerConfig and truststore.
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  template:
                    description: >-
                      Text in which $(key) stands for a key's value, and $(key | url) for that value put through
                      a function. The functions are url, base64, json and trim. $$( is a literal $(.
                    x-kubernetes-preserve-unknown-fields: true
                  dockerConfig:
                    description: >-
                      A Docker config for one registry. Under the key .dockerconfigjson, it merges with the one
                      that is there.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      registry:
                        description: The registry's host, as a template.
                        x-kubernetes-preserve-unknown-fields: true
                      username:
                        description: The user name, as a template.
                        x-kubernetes-preserve-unknown-fields: true
                      password:
                        description: The password or token, as a template.
                        x-kubernetes-preserve-unknown-fields: true
                  truststore:
                    description: A PKCS#12 truststore with no password. It never holds a private key.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      from:
                        description: A list of the keys whose PEM certificates it holds.
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A key.
                          x-kubernetes-preserve-unknown-fields: true
            target:
              description: The copies' kind, name, keys and metadata.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                kind:
                  description: >-
                    Secret (the default) or ConfigMap. After a change, an old copy stays until the new one
                    exists.
                  x-kubernetes-preserve-unknown-fields: true
                keys:
                  description: >-
                    A list of the keys that the copies hold. Absent means all. A ConfigMap needs it if a source
                    is a Secret.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: A key of sources, data, stringData or computed.
                    x-kubernetes-preserve-unknown-fields: true
                name:
                  description: >-
                    The copies' name. Absent means the ClusterSecret's name. After a change, an old copy stays
                    until the new one exists.
                  x-kubernetes-preserve-unknown-fields: true
                labels:
                  description: >-
                    A map of labels for the copies, besides those they inherit from the ClusterSecret. They
                    cannot override the clustersecret.io marks.
                  x-kubernetes-preserve-unknown-fields: true
                annotations:
                  description: >-
                    A map of annotations for the copies, besides those they inherit from the ClusterSecret.
                    They cannot override the clustersecret.io marks.
                  x-kubernetes-preserve-unknown-fields: true
                immutable:
                  description: >-
                    true or false (the default). If true, the copies are immutable, and a change of
                    data deletes each and creates it again.
                  x-kubernetes-preserve-unknown-fields: true
            serviceAccounts:
              description: >-
                A list of the ServiceAccounts in each selected namespace that get the copy as an
                imagePullSecret. ["*"] means all of them.
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: A ServiceAccount's name, or "*".
                x-kubernetes-preserve-unknown-fields: true
            conflictPolicy:
              description: >-
                What to do where a foreign object has the copy's name. Skip leaves it and reports a Conflict;
                Replace overwrites it; Adopt takes it only if it already holds the wanted type and data.
                Absent means Skip, unless the chart's replace_existing is true.
              x-kubernetes-preserve-unknown-fields: true
            deletionPolicy:
              description: >-
                What happens to the copies when this ClusterSecret is deleted. Delete (the default) removes
                them; Orphan leaves them.
              x-kubernetes-preserve-unknown-fields: true
            missingSourcePolicy:
              description: >-
                What happens to the copies while a source is missing. Keep (the default) leaves them as they
                are; Delete revokes them.
              x-kubernetes-preserve-unknown-fields: true
            suspend:
              description: true or false (the default). While true, no copy is made, changed or revoked.
              x-kubernetes-preserve-unknown-fields: true
            safeguards:
              description: Brakes on mistakes.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                revocationLimit:
                  description: >-
                    A count such as 5, or a share such as 10%, of the copies that one edit may revoke. The
                    webhook refuses an edit that passes it.
                  x-kubernetes-preserve-unknown-fields: true
                requiredKeys:
                  description: >-
                    A list of keys that must be present and not empty. Otherwise the copies keep their values.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: A key of the copies.
                    x-kubernetes-preserve-unknown-fields: true
                validCertificate:
                  description: >-
                    true or false (the default). If true, tls.crt must parse, be in date, and match tls.key if
                    there is one. Otherwise the copies keep their values.
                  x-kubernetes-preserve-unknown-fields: true
            rollout:
              description: >-
                How new data goes out. With this field, status also has the condition ConsumersCurrent.
              x-kubernetes-preserve-unknown-fields: true
              properties:
                restart:
                  description: >-
                    Which workloads are restarted when their copy changes. Never (the default), OptIn for those
                    annotated clustersecret.io/restart: "true", or All but those annotated "false".
                  x-kubernetes-preserve-unknown-fields: true
                maxRestarts:
                  description: How many workloads restart at the same time. Absent means 5.
                  x-kubernetes-preserve-unknown-fields: true
                timeout:
                  description: How long one workload's restart may take, such as 90s or 1h30m. Absent means 10m.
                  x-kubernetes-preserve-unknown-fields: true
                stages:
                  description: >-
                    A list of stages that get new data one after the other. A namespace is in the first that
                    selects it, and all others are a last stage.
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: One stage.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        description: The stage's name, for status and approvals.
                        x-kubernetes-preserve-unknown-fields: true
                      matchNamespace:
                        description: A list of regular expressions, read like the one at the top level.
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A regular expression, not a glob.
                          x-kubernetes-preserve-unknown-fields: true
                      namespaceSelector:
                        description: A label selector, read like the one at the top level.
                        x-kubernetes-preserve-unknown-fields: true
                      wait:
                        description: >-
                          How long the stage must be healthy before it passes, such as 30m. Absent means no
                          time.
                        x-kubernetes-preserve-unknown-fields: true
                      approval:
                        description: >-
                          true or false (the default). If true, the stage passes only by the annotation
                          clustersecret.io/approve.
                        x-kubernetes-preserve-unknown-fields: true
                undoOnFailure:
                  description: >-
                    true or false (the default). If true, a failure in a named stage puts the older revision
                    back everywhere.
                  x-kubernetes-preserve-unknown-fields: true
            status:
              description: What the controller last saw and did.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                observedGeneration:
                  description: The metadata.generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready is true only when every selected namespace holds the wanted data. With rollout,
                    ConsumersCurrent is true only when no workload may hold older data.
                  type: array
                  items:
                    description: A condition.
                    type: object
                    properties:
                      type:
                        description: Ready or ConsumersCurrent.
                        type: string
                      status:
                        description: True or False.
                        type: string
                      reason:
                        description: >-
                          For Ready, one of Synced, Syncing, RollingOut, Suspended, Invalid, SourceNotFound,
                          SourceUnreachable, DataRejected, Undone, Halted, RevisionLost, Conflict and WriteFailed.
                        type: string
                      message:
                        description: The reason in words.
                        type: string
                      observedGeneration:
                        description: The metadata.generation that this condition describes.
                        type: integer
                        format: int64
                      lastTransitionTime:
                        description: When the condition's status last changed.
                        type: string
                        format: date-time
                matched:
                  description: How many namespaces are selected. Terminating namespaces are in no count.
                  type: integer
                synced:
                  description: How many selected namespaces hold the wanted data.
                  type: integer
                failed:
                  description: How many namespaces have a failure.
                  type: integer
                failures:
                  description: At least one failure for each cause, and then the first others, up to 20.
                  type: array
                  items:
                    description: A failure in one namespace.
                    type: object
                    properties:
                      namespace:
                        description: The namespace.
                        type: string
                      reason:
                        description: The kind of failure, such as Conflict or WriteFailed.
                        type: string
                      message:
                        description: The failure in words.
                        type: string
                causes:
                  description: >-
                    Each distinct reason and message among the failures, the most frequent first, and at most 20
                    for one reason.
                  type: array
                  items:
                    description: A cause, and the namespaces that fail for it.
                    type: object
                    properties:
                      reason:
                        description: The kind of failure, such as Conflict or WriteFailed.
                        type: string
                      message:
                        description: The failure in words.
                        type: string
                      count:
                        description: How many namespaces fail for this cause.
                        type: integer
                      namespaces:
                        description: The first of those namespaces. All causes together name at most 1,000.
                        type: array
                        items:
                          description: A namespace.
                          type: string
                sourceVersions:
                  description: >-
                    The resourceVersion of each source that this status describes, by "namespace/name" for a
                    Secret and "configmap:namespace/name" for a ConfigMap, with "cluster:NAME:" before one in
                    another cluster. A script can wait on it for a rotation.
                  type: object
                  additionalProperties: {type: string}
                confinedTo:
                  description: The only namespaces in which the controller works. Absent if it works in all.
                  type: array
                  items:
                    description: A namespace.
                    type: string
                lastSyncTime:
                  description: When the copies were last brought up to date.
                  type: string
                  format: date-time
                lastDataChangeTime:
                  description: When the controller last saw a change of the data that the copies should hold.
                  type: string
                  format: date-time
                rollout:
                  description: Where a staged rollout stands. Only a ClusterSecret with stages has this.
                  type: object
                  properties:
                    revision:
                      description: The number of the newest data.
                      type: integer
                    previousRevision:
                      description: The revision that waiting namespaces hold, and that an undo brings back.
                      type: integer
                    stage:
                      description: The named stage that has yet to pass. Absent once every stage is open.
                      type: string
                    waitingFor:
                      description: Copies, Restarts, Time, Approval, or Repair while it is halted.
                      type: string
                    waitingUntil:
                      description: When the stage's wait is over.
                      type: string
                    undone:
                      description: true if the newest revision was undone.
                      type: boolean
