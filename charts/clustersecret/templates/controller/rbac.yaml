{{- define "clustersecret.controller.clusterRules" }}
# patch only clears what the Python operator left on a ClusterSecret.
- apiGroups: [clustersecret.io]
  resources: [clustersecrets]
  verbs: [get, list, watch, patch]
- apiGroups: [clustersecret.io]
  resources: [clustersecrets/status]
  verbs: [patch]
# patch sets and removes the finalizer.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch, patch]
# The controller writes an Event into each namespace that cannot get its copy.
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- end }}

{{- define "clustersecret.controller.namespacedRules" }}
- apiGroups: [""]
  resources: {{ include "clustersecret.copyResources" . }}
  verbs: [get, list, watch, create, update, patch, delete]
# This is used only once a quota has refused a copy.
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list, watch]
{{- if eq (include "clustersecret.restarts" .) "true" }}
# These are used only once a ClusterSecret has rollout.
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [list, watch, patch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
{{- end }}
{{- if .Values.pullSecrets }}
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [list, watch, patch]
{{- end }}
{{- end }}

{{- define "clustersecret.controller.leaseRules" }}
# RBAC cannot limit create to a name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "clustersecret.controller" . }}]
  verbs: [get, update, patch]
{{- end -}}

{{ include "clustersecret.serviceAccount" (list $ "controller") }}
---
{{ include "clustersecret.grantInScope" (dict "root" $ "component" "controller"
  "clusterRules" (include "clustersecret.controller.clusterRules" $)
  "namespacedRules" (include "clustersecret.controller.namespacedRules" $)) }}
---
{{ include "clustersecret.grant" (dict "root" $ "component" "controller" "namespace" .Release.Namespace
  "rules" (include "clustersecret.controller.leaseRules" $)) }}
