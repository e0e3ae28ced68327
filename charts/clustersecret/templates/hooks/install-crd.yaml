{{- /* Helm never upgrades crds/, so this Job applies the CRD before each install and upgrade. */ -}}
{{- define "clustersecret.installCrd.rules" }}
# A server-side apply has the name in its URL, so resourceNames can limit create too.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [clustersecrets.clustersecret.io]
  verbs: [get, create, patch]
- apiGroups: [clustersecret.io]
  resources: [clustersecrets]
  verbs: [list, patch]
{{- end }}

{{- $events := "pre-install,pre-upgrade" }}
{{- $before := include "clustersecret.hookAnnotations" (list $events -1) }}
{{- $args := list "install-crd" "--file=/chart/crd.yaml"
  (print "--release=" .Release.Name) (print "--release-namespace=" .Release.Namespace)
  (print "--pull-secrets=" .Values.pullSecrets) (print "--config-maps=" (include "clustersecret.configMaps" .))
  (print "--restarts=" (include "clustersecret.restarts" .)) -}}
{{- with .Values.namespaces }}{{ $args = append $args (print "--namespaces=" (join "," .)) }}{{ end -}}
{{- if (.Values.takeover).allowInvalid }}{{ $args = append $args "--allow-invalid" }}{{ end -}}

apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "clustersecret.metadata" (list $ "install-crd") | nindent 2 }}
  annotations:
    {{- $before | nindent 4 }}
data:
  crd.yaml: |
    {{- .Files.Get "crds/clustersecrets.yaml" | trim | nindent 4 }}
---
{{ include "clustersecret.grant" (dict "root" $ "component" "install-crd" "annotations" $before
  "rules" (include "clustersecret.installCrd.rules" $)) }}
---
{{ include "clustersecret.hookJob" (dict "root" $ "component" "install-crd" "events" $events "args" $args
  "configMap" (printf "%s-install-crd" (include "clustersecret.fullname" $))) }}
