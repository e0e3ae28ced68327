{{/*
A role and its binding to a component's ServiceAccount. Takes a dict of root, component and rules
(YAML text), and optionally namespace (absent: cluster-wide), suffix (of the role's name) and annotations (YAML text).
*/}}
{{- define "clustersecret.grant" -}}
{{- /* rbac.create may be absent, which means true: --reuse-values leaves out values that the earlier chart did not have. */ -}}
{{- if ne (toString (.root.Values.rbac).create) "false" -}}
{{- $account := printf "%s-%s" (include "clustersecret.fullname" .root) .component -}}
{{- $name := print $account (default "" .suffix) -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
{{- $metadata := dict "name" $name "labels" (include "clustersecret.labels" (list .root .component) | fromYaml) -}}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end -}}
{{- with .annotations }}{{ $_ := set $metadata "annotations" (fromYaml .) }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- trim .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $account }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
{{- end }}

{{/* The namespaces to which both processes are confined, as a JSON list. Empty means all. */}}
{{- define "clustersecret.scope" -}}
{{- empty .Values.namespaces | ternary list (append (default list .Values.namespaces) .Release.Namespace | uniq | sortAlpha) | toJson -}}
{{- end }}

{{/*
Grants clusterRules cluster-wide, and namespacedRules either cluster-wide too or in each listed
namespace. Takes a dict of those two (YAML text), root and component.
*/}}
{{- define "clustersecret.grantInScope" -}}
{{- $scope := include "clustersecret.scope" .root | fromJsonArray -}}
{{ include "clustersecret.grant" (dict "root" .root "component" .component
  "rules" (print .clusterRules (empty $scope | ternary .namespacedRules ""))) }}
{{- range (empty .namespacedRules | ternary list $scope) }}
---
{{ include "clustersecret.grant" (dict "root" $.root "component" $.component "namespace" . "suffix" "-copies"
  "rules" $.namespacedRules) }}
{{- end }}
{{- end }}

{{/* The ServiceAccount of the controller or the webhook. Takes (list $ component). */}}
{{- define "clustersecret.serviceAccount" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "clustersecret.metadata" . | nindent 2 }}
  {{- with ((get (first .).Values (last .)).serviceAccount).annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* "true" or "false". An upgrade with --reuse-values may leave the value absent, which means true. */}}
{{- define "clustersecret.configMaps" -}}
{{- ne (toString .Values.configMaps) "false" -}}
{{- end }}

{{/* "true" or "false". An absent value means true, as for configMaps. */}}
{{- define "clustersecret.restarts" -}}
{{- ne (toString .Values.restarts) "false" -}}
{{- end }}

{{/* The resources that sources and copies can be, as a list. */}}
{{- define "clustersecret.copyResources" -}}
[secrets{{ if eq (include "clustersecret.configMaps" .) "true" }}, configmaps{{ end }}]
{{- end }}
