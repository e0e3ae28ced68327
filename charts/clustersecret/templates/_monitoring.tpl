{{/* A file of queries, with the label "cluster" replaced by clusterLabel. Takes (list $ path). */}}
{{- define "clustersecret.queries" -}}
{{- $ := first . -}}
{{- $label := default "cluster" $.Values.clusterLabel -}}
{{- regexReplaceAll `\bcluster(=~|,|\)|}})` ($.Files.Get (last .) | trim) (print $label "${1}") -}}
{{- end }}

{{/* As clustersecret.metadata, with the labels that some other tool selects by. Takes (list $ component labels). */}}
{{- define "clustersecret.monitoringMetadata" -}}
{{- $metadata := include "clustersecret.metadata" (initial .) | fromYaml -}}
{{- mergeOverwrite $metadata (dict "labels" (default dict (last .))) | toYaml -}}
{{- end }}
