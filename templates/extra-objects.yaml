{{- /* Each object is printed as it is given, with the release's namespace and the common labels and annotations. */}}
{{- include "<@ prefix @>.restoreGroups" $ }}
{{- range <@ standard.extraObjects.code @> }}
{{- $object := deepCopy . }}
{{- $metadata := $object.metadata | default dict }}
<%- if standard.namespaceOverride.is_offered %>
{{- with and (not $metadata.namespace) <@ standard.namespaceOverride.of_top @> }}{{ $_ := set $metadata "namespace" . }}{{ end }}
<%- endif %>
{{- range $field, $common := dict "labels" <@ standard.commonLabels.of_top @> "annotations" <@ standard.commonAnnotations.of_top @> }}
  {{- with and $common (include "<@ prefix @>.strings" (dict "common" (list $common) "extra" (index $metadata $field))) }}
    {{- $_ := set $metadata $field (print . "\n" | fromYaml) }}
  {{- end }}
{{- end }}
---
{{ include "<@ prefix @>.yaml" $object }}
{{- end }}
