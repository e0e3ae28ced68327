{{- $certificate := .Values.webhook.certificate }}
{{- if eq $certificate.mode "certManager" }}
{{- $name := include "clustersecret.webhook" . }}
{{- if not $certificate.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "clustersecret.metadata" (list $ "webhook-root") | nindent 2 }}
spec:
  selfSigned: {}
---
# A CA that outlives the serving certificates, so that caBundle need not change when they renew.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "clustersecret.metadata" (list $ "webhook-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    # With the same key, a renewed CA still vouches for the certificate that is being served.
    rotationPolicy: Never
  issuerRef:
    name: {{ $name }}-root
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "clustersecret.metadata" (list $ "webhook") | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "clustersecret.metadata" (list $ "webhook") | nindent 2 }}
spec:
  secretName: {{ include "clustersecret.tlsSecret" . }}
  {{- $hosts := include "clustersecret.webhookHosts" . | splitList "," }}
  # Several issuers need a subject. A common name has at most 64 characters.
  commonName: {{ $certificate.commonName | default (le (len (first $hosts)) 64 | ternary (first $hosts) $name) | quote }}
  dnsNames: {{ toJson $hosts }}
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    {{- default (dict "name" $name) $certificate.issuerRef | toYaml | nindent 4 }}
{{- end }}
