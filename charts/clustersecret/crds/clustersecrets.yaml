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
        - {name: Revision, type: integer, jsonPath: .status.rollout.revision, priority: 1}
        - {name: Stage, type: string, jsonPath: .status.rollout.stage, priority: 1}
        - {name: Consumers current, type: string, jsonPath: '.status.conditions[?(@.type=="ConsumersCurrent")].status', priority: 1}
      schema:
        # hack/generate writes the rest of this file from schemas/clustersecret.io/clustersecret_v1.json.
        openAPIV3Schema:
          type: object
          description: A ClusterSecret puts a Secret or a ConfigMap into every selected namespace and keeps it right. Its fields are at the top level; there is no spec.
          x-kubernetes-preserve-unknown-fields: true
          properties:
            matchNamespace:
              description: "List of strings; default: every namespace. Regular expressions, of which one must match the start of a namespace's name, as with Python's re.match: \"team-\" selects team-a, and \"prod$\" selects only prod. An empty list selects none."
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: "A regular expression, not a glob."
                x-kubernetes-preserve-unknown-fields: true
            avoidNamespaces:
              description: "List of strings; default: none. Regular expressions, read like matchNamespace. A namespace that one of them matches is never selected."
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: "A regular expression, not a glob."
                x-kubernetes-preserve-unknown-fields: true
            namespaceSelector:
              description: "Object; default: every namespace. A label selector that a namespace must match as well as matchNamespace."
              x-kubernetes-preserve-unknown-fields: true
              properties:
                matchLabels:
                  description: "Map of strings; default: none. Labels that the namespace must all have."
                  x-kubernetes-preserve-unknown-fields: true
                matchExpressions:
                  description: "List of objects; default: none. Requirements that the namespace's labels must all meet."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: One requirement.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      key:
                        description: String; required. The label's key.
                        x-kubernetes-preserve-unknown-fields: true
                      operator:
                        description: "String; required. In, NotIn, Exists or DoesNotExist."
                        x-kubernetes-preserve-unknown-fields: true
                      values:
                        description: "List of strings; default: none. Label values, which In and NotIn need and the others refuse."
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A label value.
                          x-kubernetes-preserve-unknown-fields: true
            anyOf:
              description: "List of objects; default: every namespace. Terms, of which a namespace must match one, as well as matchNamespace and namespaceSelector."
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: One term. A namespace must match each field that it has.
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  matchNamespace:
                    description: "List of strings; required unless there is a namespaceSelector. Regular expressions, read like those at the top level."
                    x-kubernetes-preserve-unknown-fields: true
                    items:
                      description: "A regular expression, not a glob."
                      x-kubernetes-preserve-unknown-fields: true
                  namespaceSelector:
                    description: "Object; required unless there is a matchNamespace. A label selector, read like the one at the top level."
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      matchLabels:
                        description: "Map of strings; default: none. Labels that the namespace must all have."
                        x-kubernetes-preserve-unknown-fields: true
                      matchExpressions:
                        description: "List of objects; default: none. Requirements that the namespace's labels must all meet."
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: One requirement.
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            key:
                              description: String; required. The label's key.
                              x-kubernetes-preserve-unknown-fields: true
                            operator:
                              description: "String; required. In, NotIn, Exists or DoesNotExist."
                              x-kubernetes-preserve-unknown-fields: true
                            values:
                              description: "List of strings; default: none. Label values, which In and NotIn need and the others refuse."
                              x-kubernetes-preserve-unknown-fields: true
                              items:
                                description: A label value.
                                x-kubernetes-preserve-unknown-fields: true
            type:
              description: "String; default: the type of a source that is taken whole, if that is a Docker or TLS type, and otherwise Opaque. The copies' Secret type, such as kubernetes.io/tls. Service account and bootstrap token types are refused."
              x-kubernetes-preserve-unknown-fields: true
            data:
              description: "Map of strings; default: none. Base64 values by key, as in a Secret. Or valueFrom alone, to copy another Secret."
              x-kubernetes-preserve-unknown-fields: true
              properties:
                valueFrom:
                  description: "Object; default: none. Takes all data from one source Secret, and follows its changes. It cannot be used with other keys in data, or with sources."
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    secretKeyRef:
                      description: Object; required. The source. Whoever writes this ClusterSecret must be allowed to get it.
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name:
                          description: String; required. The source's name.
                          x-kubernetes-preserve-unknown-fields: true
                        namespace:
                          description: String; required. The source's namespace.
                          x-kubernetes-preserve-unknown-fields: true
                        keys:
                          description: "List of strings; default: all. The keys to copy. A key that the source lacks is skipped."
                          x-kubernetes-preserve-unknown-fields: true
                          items:
                            description: A key of the source.
                            x-kubernetes-preserve-unknown-fields: true
            stringData:
              description: "Map of strings; default: none. Plain text values by key. They win over data and sources."
              x-kubernetes-preserve-unknown-fields: true
            sources:
              description: "List of objects; default: none. Secrets and ConfigMaps to take data from, whose changes are followed. Later ones win over earlier ones, and data wins over them all. Several .dockerconfigjson values are merged registry by registry. It cannot be used with data.valueFrom."
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: One source.
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  secretRef:
                    description: Object; required unless there is a configMapRef. A Secret as the source. Whoever writes this ClusterSecret must be allowed to get it.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        description: String; required. The source's name.
                        x-kubernetes-preserve-unknown-fields: true
                      namespace:
                        description: String; required. The source's namespace.
                        x-kubernetes-preserve-unknown-fields: true
                      cluster:
                        description: "String; default: this cluster. The cluster that holds the source, as the name of the Secret that registers it in the controller's namespace. Whoever writes this ClusterSecret must be allowed to get that Secret."
                        x-kubernetes-preserve-unknown-fields: true
                  configMapRef:
                    description: Object; required unless there is a secretRef. A ConfigMap as the source. Whoever writes this ClusterSecret must be allowed to get it.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        description: String; required. The source's name.
                        x-kubernetes-preserve-unknown-fields: true
                      namespace:
                        description: String; required. The source's namespace.
                        x-kubernetes-preserve-unknown-fields: true
                      cluster:
                        description: "String; default: this cluster. The cluster that holds the source, as the name of the Secret that registers it in the controller's namespace. Whoever writes this ClusterSecret must be allowed to get that Secret."
                        x-kubernetes-preserve-unknown-fields: true
                  keys:
                    description: "List of strings; default: all. The keys to copy. A key that the source lacks is an error, unless the source is optional."
                    x-kubernetes-preserve-unknown-fields: true
                    items:
                      description: A key of the source.
                      x-kubernetes-preserve-unknown-fields: true
                  rename:
                    description: "Map of strings; default: none. For a key of the source, the key that it has in the copies."
                    x-kubernetes-preserve-unknown-fields: true
                  optional:
                    description: "Boolean; default: false. If true, the copies are written even when this source or one of its keys is missing."
                    x-kubernetes-preserve-unknown-fields: true
            computed:
              description: "Map of objects; default: none. A recipe for each key. A recipe reads the keys that sources, data and stringData give, and its value wins over them."
              x-kubernetes-preserve-unknown-fields: true
              additionalProperties:
                description: "One recipe, with exactly one of template, dockerConfig, bundle and truststore."
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  template:
                    description: "String; default: none. Text in which $(key) stands for a key's value, and $(key | url) for that value put through a function. The functions are url, base64, json and trim. $$( is a literal $(."
                    x-kubernetes-preserve-unknown-fields: true
                  dockerConfig:
                    description: "Object; default: none. A Docker config for one registry. Under the key .dockerconfigjson, it merges with the one that is there."
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      registry:
                        description: "String; required. The registry's host, as a template."
                        x-kubernetes-preserve-unknown-fields: true
                      username:
                        description: "String; required. The user name, as a template."
                        x-kubernetes-preserve-unknown-fields: true
                      password:
                        description: "String; required. The password or token, as a template."
                        x-kubernetes-preserve-unknown-fields: true
                  bundle:
                    description: "Object; default: none. Certificates as PEM, each once and in a fixed order. It never holds a private key."
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      from:
                        description: List of strings; required. The keys whose certificates it holds.
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A key.
                          x-kubernetes-preserve-unknown-fields: true
                      retain:
                        description: "String; default: none. How long at least a certificate stays after it has left those keys, such as 24h. With 0s, retained certificates go at once."
                        x-kubernetes-preserve-unknown-fields: true
                      dropExpired:
                        description: "Boolean; default: false. Whether a certificate goes when it expires."
                        x-kubernetes-preserve-unknown-fields: true
                  truststore:
                    description: "Object; default: none. A PKCS#12 truststore with no password. It never holds a private key."
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      from:
                        description: List of strings; required. The keys whose certificates it holds.
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A key.
                          x-kubernetes-preserve-unknown-fields: true
                      retain:
                        description: "String; default: none. How long at least a certificate stays after it has left those keys, such as 24h. With 0s, retained certificates go at once."
                        x-kubernetes-preserve-unknown-fields: true
                      dropExpired:
                        description: "Boolean; default: false. Whether a certificate goes when it expires."
                        x-kubernetes-preserve-unknown-fields: true
            target:
              description: "Object; default: a Secret with the ClusterSecret's name. The copies' kind, name, keys and metadata."
              x-kubernetes-preserve-unknown-fields: true
              properties:
                kind:
                  description: "String; default: Secret. Secret or ConfigMap. After a change, an old copy stays until the new one exists."
                  x-kubernetes-preserve-unknown-fields: true
                keys:
                  description: "List of strings; default: all. The keys that the copies hold. A ConfigMap needs this list if a source is a Secret."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: "A key of sources, data, stringData or computed."
                    x-kubernetes-preserve-unknown-fields: true
                name:
                  description: "String; default: the ClusterSecret's name. The copies' name. After a change, an old copy stays until the new one exists."
                  x-kubernetes-preserve-unknown-fields: true
                labels:
                  description: "Map of strings; default: none. Labels for the copies, besides those they inherit from the ClusterSecret. They cannot override the clustersecret.io marks."
                  x-kubernetes-preserve-unknown-fields: true
                annotations:
                  description: "Map of strings; default: none. Annotations for the copies, besides those they inherit from the ClusterSecret. They cannot override the clustersecret.io marks."
                  x-kubernetes-preserve-unknown-fields: true
                immutable:
                  description: "Boolean; default: false. If true, the copies are immutable, and a change of data deletes each and creates it again. Not with rollout."
                  x-kubernetes-preserve-unknown-fields: true
            serviceAccounts:
              description: "List of strings; default: none. The ServiceAccounts in each selected namespace that get the copy as an imagePullSecret. [\"*\"] means all of them."
              x-kubernetes-preserve-unknown-fields: true
              items:
                description: "A ServiceAccount's name, or \"*\"."
                x-kubernetes-preserve-unknown-fields: true
            conflictPolicy:
              description: "String; default: Skip, or Replace if the chart's replace_existing is true. What to do where a foreign object has the copy's name. Skip leaves it and reports a Conflict. Replace overwrites it. Adopt takes it only if it already holds the wanted type and data."
              x-kubernetes-preserve-unknown-fields: true
            deletionPolicy:
              description: "String; default: Delete. What happens to the copies when this ClusterSecret is deleted. Delete removes them, and Orphan leaves them."
              x-kubernetes-preserve-unknown-fields: true
            missingSourcePolicy:
              description: "String; default: Keep. What happens to the copies while a source is missing. Keep leaves them as they are, and Delete revokes them."
              x-kubernetes-preserve-unknown-fields: true
            suspend:
              description: "Boolean; default: false. While true, no copy is made, changed or revoked."
              x-kubernetes-preserve-unknown-fields: true
            safeguards:
              description: "Object; default: data may not get worse, and one edit may not revoke most copies. Adjusts those brakes on mistakes."
              x-kubernetes-preserve-unknown-fields: true
              properties:
                revocationLimit:
                  description: "Integer or string; default: half of the copies or two, whichever is more, but never all. A count such as 5, or a share such as 10%, of the copies that one edit may revoke. The webhook refuses an edit that would revoke more."
                  x-kubernetes-preserve-unknown-fields: true
                requiredKeys:
                  description: "List of strings; default: none. Keys that must be present and not blank. Otherwise the copies keep their values."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: A key of the copies.
                    x-kubernetes-preserve-unknown-fields: true
                validCertificate:
                  description: "Boolean; default: a certificate or a pair that was valid must stay so. If true, tls.crt must always parse, be in date, and match tls.key if there is one. If false, certificates are not checked."
                  x-kubernetes-preserve-unknown-fields: true
                trustedBy:
                  description: "String; default: none. A ClusterSecret whose bundle or truststore has retain. A tls.crt from another root goes out only once that one has delivered the root."
                  x-kubernetes-preserve-unknown-fields: true
                allowEmpty:
                  description: "List of strings; default: none. Keys that may lose their value. Without this, the copies keep their values when one becomes blank."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: "A key, or * for all keys and for a source that loses all of them."
                    x-kubernetes-preserve-unknown-fields: true
            rollout:
              description: "Object; default: none. How new data goes out. With this field, status also has the condition ConsumersCurrent."
              x-kubernetes-preserve-unknown-fields: true
              properties:
                restart:
                  description: "String; default: Never. Which workloads are restarted when their copy changes. OptIn restarts those annotated clustersecret.io/restart: \"true\". All restarts all but those annotated \"false\"."
                  x-kubernetes-preserve-unknown-fields: true
                maxRestarts:
                  description: "Integer; default: 5. How many workloads restart at the same time."
                  x-kubernetes-preserve-unknown-fields: true
                timeout:
                  description: "String; default: 10m. How long one workload's restart may take, such as 90s or 1h30m."
                  x-kubernetes-preserve-unknown-fields: true
                stages:
                  description: "List of objects; default: none. Stages that get new data one after the other. A namespace is in the first that selects it, and all others are a last stage."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: One stage.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name:
                        description: "String; required. The stage's name, for status and approvals."
                        x-kubernetes-preserve-unknown-fields: true
                      matchNamespace:
                        description: "List of strings; required unless there is a namespaceSelector. Regular expressions, read like those at the top level."
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: "A regular expression, not a glob."
                          x-kubernetes-preserve-unknown-fields: true
                      namespaceSelector:
                        description: "Object; required unless there is a matchNamespace. A label selector, read like the one at the top level."
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          matchLabels:
                            description: "Map of strings; default: none. Labels that the namespace must all have."
                            x-kubernetes-preserve-unknown-fields: true
                          matchExpressions:
                            description: "List of objects; default: none. Requirements that the namespace's labels must all meet."
                            x-kubernetes-preserve-unknown-fields: true
                            items:
                              description: One requirement.
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                key:
                                  description: String; required. The label's key.
                                  x-kubernetes-preserve-unknown-fields: true
                                operator:
                                  description: "String; required. In, NotIn, Exists or DoesNotExist."
                                  x-kubernetes-preserve-unknown-fields: true
                                values:
                                  description: "List of strings; default: none. Label values, which In and NotIn need and the others refuse."
                                  x-kubernetes-preserve-unknown-fields: true
                                  items:
                                    description: A label value.
                                    x-kubernetes-preserve-unknown-fields: true
                      wait:
                        description: "String; default: 60s, or 0s with approval. How long the stage must be healthy before it passes, such as 30m."
                        x-kubernetes-preserve-unknown-fields: true
                      approval:
                        description: "Boolean; default: false. If true, the stage passes only by the annotation clustersecret.io/approve."
                        x-kubernetes-preserve-unknown-fields: true
                undoOnFailure:
                  description: "Boolean; default: false. If true, a failure in a named stage puts the older revision back everywhere."
                  x-kubernetes-preserve-unknown-fields: true
                windows:
                  description: "List of objects; default: any time. Restarts begin only in one of these windows, except after an undo or expedite."
                  x-kubernetes-preserve-unknown-fields: true
                  items:
                    description: One window. It ends on the next day if to is not after from.
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      days:
                        description: "List of strings; default: every day. The days on which the window opens."
                        x-kubernetes-preserve-unknown-fields: true
                        items:
                          description: A day.
                          x-kubernetes-preserve-unknown-fields: true
                      from:
                        description: "String; required. When it opens, such as \"22:00\"."
                        x-kubernetes-preserve-unknown-fields: true
                      to:
                        description: "String; required. When it closes, such as \"04:00\"."
                        x-kubernetes-preserve-unknown-fields: true
                      timeZone:
                        description: "String; required. The name of a time zone, such as Europe/Berlin or UTC."
                        x-kubernetes-preserve-unknown-fields: true
            status:
              description: What the controller last saw and did.
              type: object
              default:
                observedGeneration: -1
              properties:
                observedGeneration:
                  description: "The metadata.generation whose deletionPolicy has reached every copy, or -1 before the first. Each condition has its own observedGeneration."
                  type: integer
                  default: -1
                  format: int64
                conditions:
                  description: "Ready is true only when every selected namespace holds the wanted data. With rollout, ConsumersCurrent is true only when no workload may hold older data. Stalled is there, and true, while only a person can move the ClusterSecret on."
                  type: array
                  items:
                    description: A condition.
                    type: object
                    properties:
                      type:
                        description: "Ready, ConsumersCurrent or Stalled."
                        type: string
                      status:
                        description: True or False.
                        type: string
                      reason:
                        description: "For Ready, one of Synced, Syncing, RollingOut, WaitingForTrust, Suspended, WrongType, Invalid, SourceNotFound, SourceUnreachable, DataRejected, Undone, Halted, RevisionLost, Conflict and WriteFailed."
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
                  description: How many selected namespaces hold the newest data.
                  type: integer
                failed:
                  description: How many namespaces have a failure.
                  type: integer
                failures:
                  description: "At least one failure for each cause, and then the first others, up to 20."
                  type: array
                  items:
                    description: A failure in one namespace.
                    type: object
                    properties:
                      namespace:
                        description: The namespace.
                        type: string
                      reason:
                        description: "The kind of failure, such as Conflict or WriteFailed."
                        type: string
                      message:
                        description: The failure in words.
                        type: string
                causes:
                  description: "Each distinct reason and message among the failures, the most frequent first, and at most 20 for one reason."
                  type: array
                  items:
                    description: "A cause, and the namespaces that fail for it."
                    type: object
                    properties:
                      reason:
                        description: "The kind of failure, such as Conflict or WriteFailed."
                        type: string
                      message:
                        description: The failure in words.
                        type: string
                      count:
                        description: How many namespaces fail for this cause.
                        type: integer
                      namespaces:
                        description: "The first of those namespaces. All causes together name at most 1,000."
                        type: array
                        items:
                          description: A namespace.
                          type: string
                sourceVersions:
                  description: "The resourceVersion of each source that this status describes, by \"namespace/name\" for a Secret and \"configmap:namespace/name\" for a ConfigMap, with \"cluster:NAME:\" before one in another cluster. A script can wait on it for a rotation."
                  type: object
                  additionalProperties:
                    type: string
                confinedTo:
                  description: The only namespaces in which the controller works. Absent if it works in all.
                  type: array
                  items:
                    description: A namespace.
                    type: string
                lease:
                  description: "The controllers' Lease, as namespace/name. While nobody holds it, this status may be out of date."
                  type: string
                certificatesExpire:
                  description: "When the certificates in the copies expire: the earliest end in tls.crt, or else the latest in a bundle."
                  type: string
                  format: date-time
                retained:
                  description: "The certificates that a bundle keeps, though they have left its inputs. It lists at most 50."
                  type: array
                  items:
                    description: One certificate.
                    type: object
                    properties:
                      certificate:
                        description: Its subject and serial number.
                        type: string
                      until:
                        description: When retain is over.
                        type: string
                      neededBy:
                        description: The first ten of the ClusterSecrets for which it stays longer.
                        type: array
                        items:
                          description: A ClusterSecret.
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
                  description: Where the rollout stands. Only a ClusterSecret with rollout has this.
                  type: object
                  properties:
                    revision:
                      description: The number of the newest data.
                      type: integer
                    previousRevision:
                      description: "The revision that waiting namespaces hold, and that an undo brings back."
                      type: integer
                    stage:
                      description: The named stage that has yet to pass. Absent once every stage is open.
                      type: string
                    waitingFor:
                      description: "Copies, Restarts, Window, Evidence, Time, Approval, or Repair while it is halted."
                      type: string
                    waitingUntil:
                      description: "When the stage's wait is over, or the next window opens."
                      type: string
                    cannotUndo:
                      description: Why an undo would leave a certificate untrusted. Absent if it would not.
                      type: string
                    undone:
                      description: true if the newest revision was undone.
                      type: boolean
                    sourceVersions:
                      description: "For each source, the resourceVersion whose data the newest revision has. Absent until that revision is of the present manifest and sources."
                      type: object
                      additionalProperties:
                        type: string
                    history:
                      description: "The last ten revisions, the oldest first."
                      type: array
                      items:
                        description: One revision.
                        type: object
                        properties:
                          revision:
                            description: Its number.
                            type: integer
                          started:
                            description: When it began.
                            type: string
                          ended:
                            description: When it got its result.
                            type: string
                          result:
                            description: "Completed, Superseded or Undone. Absent while it is under way."
                            type: string
                          orders:
                            description: What people did to it.
                            type: array
                            items:
                              description: One order.
                              type: object
                              properties:
                                order:
                                  description: "Approve, Undo, Retry or Expedite."
                                  type: string
                                stage:
                                  description: "The stage that was approved, unless all were."
                                  type: string
                                user:
                                  description: "Who gave it, as the API server told the webhook."
                                  type: string
                                time:
                                  description: When the controller carried it out.
                                  type: string
              x-kubernetes-preserve-unknown-fields: true
