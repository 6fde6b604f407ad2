{{- include "parcel-operator.restoreGroups" $ }}
{{- $context := dict "root" $ }}
{{- range .Values.extraObjects }}
{{- $object := deepCopy . }}
{{- $metadata := $object.metadata | default dict }}
{{- with $context }}
{{- with and (not $metadata.namespace) .root.Values.namespaceOverride }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- range $field, $common := dict "labels" (.root.Values.global).commonLabels "annotations" (.root.Values.global).commonAnnotations }}
{{- with and $common (include "parcel-operator.strings" (dict "common" (list $common) "extra" (index $metadata $field))) }}
{{- $_ := set $metadata $field (print . "\n" | fromYaml) }}
{{- end }}
{{- end }}
{{- end }}
---
{{ include "parcel-operator.yaml" $object }}
{{- end }}
