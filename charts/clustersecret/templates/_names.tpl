{{- define "clustersecret.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{/* Cut to 44 characters, so that a name with the longest suffix, "-controller-metrics", fits into 63. */}}
{{- define "clustersecret.fullname" -}}
{{- $name := include "clustersecret.name" . -}}
{{- $full := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) -}}
{{- default $full .Values.fullnameOverride | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{- define "clustersecret.controller" -}}
{{ include "clustersecret.fullname" . }}-controller
{{- end }}

{{- define "clustersecret.webhook" -}}
{{ include "clustersecret.fullname" . }}-webhook
{{- end }}

{{/* Takes (list $ component), as do the next three. */}}
{{- define "clustersecret.selector" -}}
{{- $ := first . -}}
app.kubernetes.io/name: {{ include "clustersecret.name" $ | quote }}
app.kubernetes.io/instance: {{ $.Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "clustersecret.ownLabels" -}}
{{- $ := first . -}}
{{ include "clustersecret.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end }}

{{/* Our own labels win, since the selectors use them. */}}
{{- define "clustersecret.labels" -}}
{{- merge (include "clustersecret.ownLabels" . | fromYaml) (default dict (first .).Values.commonLabels) | toYaml -}}
{{- end }}

{{/* The name, namespace and labels of a component's namespaced objects. */}}
{{- define "clustersecret.metadata" -}}
{{- $ := first . -}}
name: {{ include "clustersecret.fullname" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "clustersecret.labels" . | nindent 2 }}
{{- end }}

{{/* The names in the webhook's certificate, separated by commas. */}}
{{- define "clustersecret.webhookHosts" -}}
{{- $host := printf "%s.%s.svc" (include "clustersecret.webhook" .) .Release.Namespace -}}
{{ $host }},{{ $host }}.{{ .Values.kubernetesClusterDomain }}
{{- end }}

{{/* Each certificate mode has its own Secret, so that a new mode never finds what the old one stored. */}}
{{- define "clustersecret.tlsSecret" -}}
{{- $certificate := .Values.webhook.certificate -}}
{{- if eq $certificate.mode "existingSecret" -}}
{{ $certificate.secretName }}
{{- else -}}
{{ include "clustersecret.webhook" . }}-{{ eq $certificate.mode "selfSigned" | ternary "self-signed" "tls" }}
{{- end -}}
{{- end }}

{{- define "clustersecret.controllerUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ include "clustersecret.controller" . }}
{{- end }}
