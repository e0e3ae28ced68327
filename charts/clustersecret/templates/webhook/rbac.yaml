{{- define "clustersecret.webhook.clusterRules" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- if .Values.pullSecrets }}
- apiGroups: [clustersecret.io]
  resources: [clustersecrets]
  verbs: [list, watch]
{{- end }}
{{- if eq .Values.webhook.certificate.mode "selfSigned" }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
  resourceNames: [{{ include "clustersecret.webhook" . }}]
  verbs: [get, list, watch, patch]
{{- end }}
{{- end }}

{{- define "clustersecret.webhook.namespacedRules" }}
{{- if .Values.webhook.secretLookups }}
- apiGroups: [""]
  resources: {{ include "clustersecret.copyResources" . }}
  verbs: [get, list]
{{- end }}
{{- end }}

{{- define "clustersecret.webhook.certificateRules" }}
# RBAC cannot limit create to a name.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ include "clustersecret.tlsSecret" . }}]
  verbs: [get, list, watch, update]
{{- end -}}

{{ include "clustersecret.serviceAccount" (list $ "webhook") }}
---
{{ include "clustersecret.grantInScope" (dict "root" $ "component" "webhook"
  "clusterRules" (include "clustersecret.webhook.clusterRules" $)
  "namespacedRules" (include "clustersecret.webhook.namespacedRules" $)) }}
{{- if eq .Values.webhook.certificate.mode "selfSigned" }}
---
{{ include "clustersecret.grant" (dict "root" $ "component" "webhook" "namespace" .Release.Namespace
  "rules" (include "clustersecret.webhook.certificateRules" $)) }}
{{- end }}
