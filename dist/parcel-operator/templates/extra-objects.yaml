{{- /* Each object is printed as it is given, with the release's namespace and the common labels and annotations. */}}
{{- include "parcel-operator.restoreGroups" $ }}
{{- range .Values.extraObjects }}
{{- $object := deepCopy . }}
{{- $metadata := $object.metadata | default dict }}
{{- with and (not $metadata.namespace) $.Values.namespaceOverride }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- range $field, $common := dict "labels" ($.Values.global).commonLabels "annotations" ($.Values.global).commonAnnotations }}
  {{- with and $common (include "parcel-operator.strings" (dict "common" (list $common) "extra" (index $metadata $field))) }}
    {{- $_ := set $metadata $field (print . "\n" | fromYaml) }}
  {{- end }}
{{- end }}
---
{{ include "parcel-operator.yaml" $object }}
{{- end }}
