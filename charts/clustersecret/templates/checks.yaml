{{- /* These checks are not in values.schema.json, because its errors cannot say how to mend a value. */ -}}
{{- $image := default dict .Values.image }}
{{- if or $image.repository $image.tag }}
{{- fail "image.repository and image.tag name the Python operator's image, which this chart cannot run. Remove them, and set controller.image and webhook.image. An upgrade with no values reuses the release's old ones: pass -f or --reset-values." }}
{{- end }}
{{- range $process := list "controller" "webhook" }}
{{- $values := get $.Values $process }}
{{- if hasSuffix "clustersecret/clustersecret" $values.image.repository }}
{{- fail (printf "%s.image.repository names the Python operator's image, which this chart cannot run. Build and push clustersecret-%s as docs/install.md describes." $process $process) }}
{{- end }}
{{- /* An upgrade that reuses values keeps the tag from hack/build-images, and would run the old code with this chart's flags. */}}
{{- $tag := default "" $values.image.tag }}
{{- if and (regexMatch `-build\.[0-9]{14}\.[0-9a-f]{8}$` $tag) (not (hasPrefix (print $.Chart.AppVersion "-build.") $tag)) }}
{{- fail (printf "%s.image.tag is %s, a build of another version than this chart's %s. Run hack/build-images, and pass -f target/images.yaml." $process $tag $.Chart.AppVersion) }}
{{- end }}
{{- range $values.env }}
{{- if eq .name "BLOCKED_LABELS" }}
{{- fail (printf "%s.env sets BLOCKED_LABELS, on which both processes must agree. Set it in the top-level env instead." $process) }}
{{- end }}
{{- end }}
{{- $owners := dict "REPLACE_EXISTING" "replace_existing" "PULL_SECRETS" "pullSecrets" "CONFIG_MAPS" "configMaps" "RESTARTS" "restarts" "NAMESPACES" "namespaces" "SECRET_LOOKUPS" "webhook.secretLookups" }}
{{- range $entry := concat (default list $.Values.env) (default list $values.env) }}
{{- with get $owners $entry.name }}
{{- fail (printf "env sets %s, on which both processes and their permissions must agree. Set the value %s instead." $entry.name .) }}
{{- end }}
{{- end }}
{{- end }}
{{- with .Values.webhook }}
{{- if eq .certificate.mode "existingSecret" }}
{{- if not .certificate.secretName }}
{{- fail "webhook.certificate.mode is existingSecret, so webhook.certificate.secretName must name a Secret with tls.crt and tls.key." }}
{{- end }}
{{- if not (or .certificate.caBundle .configurationAnnotations) }}
{{- fail "webhook.certificate.mode is existingSecret, so the API server needs its CA. Pass --set-file webhook.certificate.caBundle=ca.crt, or name a CA injector in webhook.configurationAnnotations." }}
{{- end }}
{{- else if or .certificate.secretName .certificate.caBundle }}
{{- fail (printf "webhook.certificate.secretName and caBundle would be ignored, since webhook.certificate.mode is %s. Set it to existingSecret." .certificate.mode) }}
{{- end }}
{{- if and (or .certificate.issuerRef .certificate.commonName) (ne .certificate.mode "certManager") }}
{{- fail (printf "webhook.certificate.issuerRef and commonName would be ignored, since webhook.certificate.mode is %s. Set it to certManager." .certificate.mode) }}
{{- end }}
{{- if eq (int .port) (int .metricsPort) }}
{{- fail "webhook.port and webhook.metricsPort must differ." }}
{{- end }}
{{- end }}
