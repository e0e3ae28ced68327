{{- if .Values.prometheusRule.enabled }}
{{- $spec := include "clustersecret.queries" (list $ "files/alerts.yaml") | fromYaml }}
{{- $alerts := dict }}
{{- range (first $spec.groups).rules }}{{ $_ := set $alerts .alert . }}{{ end }}
{{- range $name, $duration := .Values.prometheusRule.durations }}
{{- if not (hasKey $alerts $name) }}
{{- fail (printf "prometheusRule.durations names %s, but the alerts are %s." $name (keys $alerts | sortAlpha | join ", ")) }}
{{- end }}
{{- $_ := set (get $alerts $name) "for" $duration }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "clustersecret.monitoringMetadata" (list $ "alerts" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
