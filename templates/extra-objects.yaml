{{- include "<@ prefix @>.restoreGroups" $ }}
{{- $context := dict "root" $ }}
{{- range <@ standard.extraObjects.code @> }}
{{- $object := deepCopy . }}
{{- $metadata := $object.metadata | default dict }}
{{- with $context }}
<%- if standard.namespaceOverride.is_offered %>
{{- with and (not $metadata.namespace) <@ standard.namespaceOverride.of_root @> }}{{ $_ := set $metadata "namespace" . }}{{ end }}
<%- endif %>
{{- range $field, $common := dict "labels" <@ standard.commonLabels.of_root @> "annotations" <@ standard.commonAnnotations.of_root @> }}
{{- with and $common (include "<@ prefix @>.strings" (dict "common" (list $common) "extra" (index $metadata $field))) }}
{{- $_ := set $metadata $field (print . "\n" | fromYaml) }}
{{- end }}
{{- end }}
{{- end }}
---
{{ include "<@ prefix @>.yaml" $object }}
{{- end }}
