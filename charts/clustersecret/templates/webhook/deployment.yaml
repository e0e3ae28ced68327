{{- $component := list $ "webhook" -}}
{{- $values := .Values.webhook -}}
{{- $mounted := ne $values.certificate.mode "selfSigned" -}}
{{- $settings := dict
  "LISTEN_ADDRESS" (printf ":%d" (int $values.port))
  "METRICS_ADDRESS" (printf ":%d" (int $values.metricsPort))
  "CONTROLLER_USER" (include "clustersecret.controllerUser" .)
  "SECRET_LOOKUPS" $values.secretLookups -}}
{{- if $mounted -}}
{{- $_ := set $settings "TLS_CERT_FILE" "/tls/tls.crt" -}}
{{- $_ = set $settings "TLS_KEY_FILE" "/tls/tls.key" -}}
{{- else -}}
{{- $_ := set $settings "TLS_SECRET" (include "clustersecret.tlsSecret" .) -}}
{{- $_ = set $settings "TLS_HOSTS" (include "clustersecret.webhookHosts" .) -}}
{{- $_ = set $settings "WEBHOOK_CONFIGURATION" (include "clustersecret.webhook" .) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "clustersecret.metadata" $component | nindent 2 }}
spec:
  replicas: {{ int $values.replicas }}
  strategy:
    {{- if $values.hostNetwork }}
    # An old Pod stops first, because the new one may need its ports on the node.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "clustersecret.selector" $component | nindent 6 }}
  template:
    metadata:
      {{- include "clustersecret.podMetadata" $component | nindent 6 }}
    spec:
      {{- include "clustersecret.pod" $component | nindent 6 }}
      {{- include "clustersecret.spread" $component | nindent 6 }}
      {{- if $values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      containers:
        - name: webhook
          {{- include "clustersecret.container" (list $ $values.image) | nindent 10 }}
          {{- include "clustersecret.env" (append $component $settings) | nindent 10 }}
          ports:
            - {name: https, containerPort: {{ int $values.port }}, protocol: TCP}
            - {name: metrics, containerPort: {{ int $values.metricsPort }}, protocol: TCP}
          {{- include "clustersecret.probes" . | nindent 10 }}
          resources:
            {{- default dict $values.resources | toYaml | nindent 12 }}
          {{- if $mounted }}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: {{ include "clustersecret.tlsSecret" . | quote }}
          {{- end }}
