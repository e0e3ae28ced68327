{{/* Takes (list events weight). Helm keeps a failed hook until the next attempt, so that its logs can be read. */}}
{{- define "clustersecret.hookAnnotations" -}}
helm.sh/hook: {{ first . }}
helm.sh/hook-weight: {{ last . | quote }}
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{/*
A Job that runs a subcommand of the controller, with a ServiceAccount of its own. Takes a dict of
root, component, events and args, and optionally configMap, which is mounted at /chart.
*/}}
{{- define "clustersecret.hookJob" -}}
{{- $component := list .root .component -}}
{{- $controller := .root.Values.controller -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "clustersecret.metadata" $component | nindent 2 }}
  annotations:
    {{- include "clustersecret.hookAnnotations" (list .events -1) | nindent 4 }}
{{- if .root.Values.networkPolicy.enabled }}
---
# A namespace that denies all egress would otherwise keep the Job from the API server.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "clustersecret.metadata" $component | nindent 2 }}
  annotations:
    {{- include "clustersecret.hookAnnotations" (list .events -1) | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "clustersecret.selector" $component | nindent 6 }}
  policyTypes: [Egress]
  egress:
    {{- toYaml .root.Values.networkPolicy.egress | nindent 4 }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "clustersecret.metadata" $component | nindent 2 }}
  annotations:
    {{- include "clustersecret.hookAnnotations" (list .events 0) | nindent 4 }}
spec:
  backoffLimit: 3
  # The command exits with 3 when it refuses to go on, and a retry would not change that.
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: {operator: In, values: [3]}
  template:
    metadata:
      labels:
        # A sidecar that never ends would keep the Job from ending.
        {{- set (include "clustersecret.labels" $component | fromYaml) "sidecar.istio.io/inject" "false" | toYaml | nindent 8 }}
      annotations:
        linkerd.io/inject: disabled
    spec:
      {{- include "clustersecret.pod" $component | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: {{ .component }}
          {{- include "clustersecret.container" (list .root $controller.image) | nindent 10 }}
          args: {{ toJson .args }}
          resources:
            {{- default dict $controller.resources | toYaml | nindent 12 }}
          {{- with .configMap }}
          volumeMounts:
            - {name: chart, mountPath: /chart, readOnly: true}
      volumes:
        - name: chart
          configMap:
            name: {{ . }}
          {{- end }}
{{- end }}
