{{- /* This Job removes the namespace finalizers. It stops the controller first, which would otherwise put them back. */ -}}
{{- define "clustersecret.uninstall.clusterRules" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, patch]
{{- end }}

{{- define "clustersecret.uninstall.rules" }}
- apiGroups: [apps]
  resources: [deployments/scale]
  resourceNames: [{{ include "clustersecret.controller" . }}]
  verbs: [get, patch]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [list]
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}

{{- if ne (toString .Values.uninstallHook) "false" }}
{{- /*
Keep the capitals. Helm ignores their case, but Argo CD knows only "pre-delete" and skips a hook that it does not know.
It must skip this one: it would also run it for an Application that is deleted without its objects.
"post-delete" is no way out: Argo CD 2.10 to 3.3 never finishes deleting an Application whose hook has a ClusterRole.
*/}}
{{- $event := "Pre-Delete" }}
{{- $before := include "clustersecret.hookAnnotations" (list $event -1) }}
{{- $selector := list }}
{{- range $key, $value := include "clustersecret.selector" (list $ "controller") | fromYaml }}
{{- $selector = append $selector (printf "%s=%s" $key $value) }}
{{- end }}
{{- $args := list "uninstall" (print "--pod-namespace=" .Release.Namespace)
  (print "--deployment=" (include "clustersecret.controller" .)) (print "--selector=" (join "," $selector)) -}}

{{ include "clustersecret.grant" (dict "root" $ "component" "uninstall" "annotations" $before
  "rules" (include "clustersecret.uninstall.clusterRules" $)) }}
---
{{ include "clustersecret.grant" (dict "root" $ "component" "uninstall" "annotations" $before
  "namespace" .Release.Namespace "rules" (include "clustersecret.uninstall.rules" $)) }}
---
{{ include "clustersecret.hookJob" (dict "root" $ "component" "uninstall" "events" $event "args" $args) }}
{{- end }}
