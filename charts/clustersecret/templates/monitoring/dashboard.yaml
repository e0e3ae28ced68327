{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "clustersecret.monitoringMetadata" (list $ "dashboard" .Values.dashboard.labels) | nindent 2 }}
data:
  clustersecret.json: |
    {{- include "clustersecret.queries" (list $ "files/dashboard.json") | nindent 4 }}
{{- end }}
