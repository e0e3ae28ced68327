{{- define "clustersecret.configurationMetadata" -}}
{{- $annotations := deepCopy (default dict .Values.webhook.configurationAnnotations) -}}
{{- if eq .Values.webhook.certificate.mode "certManager" -}}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace (include "clustersecret.webhook" .)) -}}
{{- end -}}
name: {{ include "clustersecret.webhook" . }}
labels:
  {{- include "clustersecret.labels" (list . "webhook") | nindent 2 }}
{{- with $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- /* Takes (list $ path). Unless the values give a caBundle, the field is left out, so that an upgrade keeps the injected one. */}}
{{- define "clustersecret.route" -}}
{{- $ := first . -}}
admissionReviewVersions: [v1]
sideEffects: None
clientConfig:
  service:
    name: {{ include "clustersecret.webhook" $ }}
    namespace: {{ $.Release.Namespace | quote }}
    path: {{ last . }}
    port: 443
  {{- with $.Values.webhook.certificate.caBundle }}
  caBundle: {{ b64enc . }}
  {{- end }}
{{- end }}

{{- define "clustersecret.namespaceSelector" -}}
namespaceSelector:
  matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: In, values: {{ include "clustersecret.scope" . }}}
{{- end }}

{{- define "clustersecret.specWebhook" -}}
{{ include "clustersecret.route" (list . "/validate") }}
timeoutSeconds: 10
rules:
  - apiGroups: [clustersecret.io]
    apiVersions: [v1]
    resources: [clustersecrets]
    operations: [CREATE, UPDATE]
    scope: Cluster
matchConditions:
  # A change of finalizers or owners alone must work while the webhook is down.
  - name: reaches-the-copies
    expression: >-
      request.operation != 'UPDATE'
      || object.metadata.generation != oldObject.metadata.generation
      || object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({})
      || object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({})
{{- end }}

{{- $own := list }}
{{- range include "clustersecret.extraObjects" . | fromJsonArray }}
{{- if eq .kind "ClusterSecret" }}{{ $own = append $own .metadata.name }}{{ end }}
{{- end }}
{{- $mayAll := "authorizer.group('').resource('secrets').check('%s').allowed()" }}
{{- /* The API server's cost limit allows two authorizer checks in an expression. serviceAccounts takes one, so the other asks for the verb "*" on Secrets in place of get and update. */}}
{{- $withAccounts := printf "%s && authorizer.group('').resource('serviceaccounts').check('patch').allowed()" (printf $mayAll "*") }}
{{- $without := printf "%s && %s" (printf $mayAll "get") (printf $mayAll "update") }}
{{- $usesConfigMaps := "object.?target.?kind.orValue('Secret') != 'Secret' || object.?sources.orValue([]).exists(source, has(source.configMapRef))" }}
{{- $restartsAll := "object.?rollout.?restart.orValue('Never') == 'All'" }}
{{- $mayAnything := "authorizer.group('*').resource('*').check('*').allowed()" }}
{{- $byInstaller := printf "object.metadata.name in %s && ((%s || %s) ? %s : has(object.serviceAccounts) ? %s : %s)" (toJson $own) $usesConfigMaps $restartsAll $mayAnything $withAccounts $without -}}

apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "clustersecret.configurationMetadata" . | nindent 2 }}
webhooks:
  - name: spec.clustersecret.io
    failurePolicy: Fail
    {{- include "clustersecret.specWebhook" . | nindent 4 }}
  {{- if $own }}
      - name: not-part-of-the-release
        expression: {{ printf "!(%s)" $byInstaller | quote }}
  # Helm writes the release's own ClusterSecrets before any webhook Pod is ready. That may fail open
  # only for someone who has every permission that the webhook would ask for, and so gains nothing by it.
  - name: release.clustersecret.io
    failurePolicy: Ignore
    {{- include "clustersecret.specWebhook" . | nindent 4 }}
      - name: part-of-the-release
        expression: {{ quote $byInstaller }}
  {{- end }}
  - name: deletion.clustersecret.io
    failurePolicy: Ignore
    {{- include "clustersecret.route" (list $ "/deletion") | nindent 4 }}
    timeoutSeconds: 2
    matchConditions:
      - name: leaves-its-copies
        expression: has(oldObject.deletionPolicy) && oldObject.deletionPolicy != 'Delete'
    rules:
      - apiGroups: [clustersecret.io]
        apiVersions: [v1]
        resources: [clustersecrets]
        operations: [DELETE]
        scope: Cluster
  {{- if .Values.webhook.copyGuard }}
  - name: guard.clustersecret.io
    failurePolicy: Ignore
    {{- include "clustersecret.route" (list $ "/guard") | nindent 4 }}
    timeoutSeconds: 2
    {{- if .Values.namespaces }}
    {{- include "clustersecret.namespaceSelector" . | nindent 4 }}
    {{- end }}
    objectSelector:
      matchLabels:
        clustersecret.io: "true"
    matchConditions:
      # The controller's updates skip the guard. The controller checks for a terminating namespace
      # itself, with a watch that is as fresh as the guard's.
      - name: not-the-controllers-update
        expression: {{ printf "request.operation != 'UPDATE' || request.userInfo.username != '%s'" (include "clustersecret.controllerUser" $) | quote }}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: {{ include "clustersecret.copyResources" . }}
        operations: [CREATE, UPDATE]
        scope: Namespaced
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "clustersecret.configurationMetadata" . | nindent 2 }}
webhooks:
  {{- if .Values.pullSecrets }}
  - name: pull-secrets.clustersecret.io
    failurePolicy: Ignore
    {{- include "clustersecret.route" (list $ "/pull-secrets") | nindent 4 }}
    timeoutSeconds: 2
    {{- if .Values.namespaces }}
    {{- include "clustersecret.namespaceSelector" . | nindent 4 }}
    {{- end }}
    matchConditions:
      - name: new-or-with-our-entries
        expression: >-
          request.operation == 'CREATE'
          || object.metadata.?annotations.orValue({}).exists(key, key.startsWith('clustersecret.io/image-pull-secrets'))
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [serviceaccounts]
        operations: [CREATE, UPDATE]
        scope: Namespaced
  {{- end }}
  # If this fails open, spec.clustersecret.io refuses an order whose user is not recorded.
  - name: steering.clustersecret.io
    failurePolicy: Ignore
    {{- include "clustersecret.route" (list $ "/steering") | nindent 4 }}
    timeoutSeconds: 2
    matchConditions:
      - name: changes-an-order-or-its-record
        expression: >-
          ['approve', 'undo', 'retry', 'expedite', 'steered-by'].exists(key,
          object.metadata.?annotations[?('clustersecret.io/' + key)].orValue('')
          != (request.operation == 'CREATE' ? '' : oldObject.metadata.?annotations[?('clustersecret.io/' + key)].orValue('')))
    rules:
      - apiGroups: [clustersecret.io]
        apiVersions: [v1]
        resources: [clustersecrets]
        operations: [CREATE, UPDATE]
        scope: Cluster
