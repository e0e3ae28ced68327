{{/* What every Pod's spec has. Takes (list $ component). */}}
{{- define "clustersecret.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "clustersecret.fullname" $ }}-{{ last . }}
enableServiceLinks: false
securityContext:
  {{- toYaml $.Values.podSecurityContext | nindent 2 }}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $.Values $key }}
{{ toYaml (dict $key .) }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. Takes (list $ image). */}}
{{- define "clustersecret.container" -}}
{{- $ := first . -}}
{{- $image := last . -}}
{{- $version := empty $image.digest | ternary (print ":" (default $.Chart.AppVersion $image.tag)) (print "@" $image.digest) -}}
image: {{ print $image.repository $version | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  {{- toYaml $.Values.securityContext | nindent 2 }}
{{- end }}

{{/* The metadata of a Deployment's Pods. Takes (list $ component). */}}
{{- define "clustersecret.podMetadata" -}}
{{- $ := first . -}}
labels:
  {{- merge (include "clustersecret.ownLabels" . | fromYaml) $.Values.podLabels (default dict $.Values.commonLabels) | toYaml | nindent 2 }}
{{- with $.Values.podAnnotations }}
annotations:
  {{- range $key, $value := . }}
  {{ quote $key }}: {{ tpl $value $ | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "clustersecret.spread" -}}
{{- $ := first . -}}
{{- $selector := dict "labelSelector" (dict "matchLabels" (include "clustersecret.selector" . | fromYaml)) -}}
{{- $preferred := list -}}
{{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" -}}
{{- $preferred = append $preferred (dict "topologyKey" . "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway") -}}
{{- end -}}
topologySpreadConstraints:
  {{- range default $preferred $.Values.topologySpreadConstraints }}
  - {{ merge (deepCopy .) $selector | toYaml | nindent 4 | trim }}
  {{- end }}
{{- end }}

{{/* The startup probe allows five minutes: a JVM under a small CPU limit starts slowly. */}}
{{- define "clustersecret.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 2
  timeoutSeconds: 5
{{- end }}

{{- define "clustersecret.replaceExisting" -}}
{{- $value := .Values.replace_existing -}}
{{- if kindIs "invalid" $value -}}
{{- $value = get (default dict .Values.image) "replace_existing" -}}
{{- end -}}
{{- eq (toString $value | lower) "true" -}}
{{- end }}

{{/*
A process's environment: the chart's settings, then `env`, then its own `env`. Each name appears
once, since server-side apply refuses duplicates. Takes (list $ component settings).
*/}}
{{- define "clustersecret.env" -}}
{{- $ := first . -}}
{{- $settings := dict
  "LOG_LEVEL" $.Values.logLevel
  "LOG_FORMAT" $.Values.logFormat
  "POD_NAMESPACE" $.Release.Namespace
  "PULL_SECRETS" $.Values.pullSecrets
  "CONFIG_MAPS" (include "clustersecret.configMaps" $)
  "RESTARTS" (include "clustersecret.restarts" $)
  "REPLACE_EXISTING" (include "clustersecret.replaceExisting" $) -}}
{{- with $.Values.namespaces }}{{ $_ := set $settings "NAMESPACES" (join "," .) }}{{ end -}}
{{- $entries := list (dict "name" "POD_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.name"))) -}}
{{- range $name, $value := mergeOverwrite $settings (last .) -}}
{{- $entries = append $entries (dict "name" $name "value" (toString $value)) -}}
{{- end -}}
{{- $entries = concat $entries (default list $.Values.env) (default list (get $.Values (index . 1)).env) -}}
{{- $winner := dict -}}
{{- range $position, $entry := $entries -}}
{{- $_ := set $winner $entry.name $position -}}
{{- end -}}
env:
  {{- range $position, $entry := $entries }}
  {{- if eq $position (get $winner $entry.name) }}
  - {{ toYaml $entry | nindent 4 | trim }}
  {{- end }}
  {{- end }}
{{- end }}
