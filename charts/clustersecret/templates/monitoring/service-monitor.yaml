{{- if .Values.serviceMonitor.enabled }}
{{- range list "controller" "webhook" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "clustersecret.metadata" (list $ (print . "-metrics")) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "clustersecret.selector" (list $ .) | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP}
---
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "clustersecret.monitoringMetadata" (list $ "metrics" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- omit (include "clustersecret.selector" (list $ "metrics") | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [controller-metrics, webhook-metrics]}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- range $key := list "relabelings" "metricRelabelings" }}
      {{- with get $.Values.serviceMonitor $key }}
      {{- toYaml (dict $key .) | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
