{{/*
A CRD that an earlier version of the chart had in crds/ belongs to no release, so Helm would refuse it. It is left
alone while its versions are the same. Under Helm 3, a CRD tells its instances whether they are made as hooks.
*/}}
{{- define "<@ prefix @>.crd" -}}
{{- $_ := set . "mayHaveBeenHook" true -}}
{{- if and .isByHelm .isKept (not .owner) (eq (toJson .live.spec.versions) (toJson .object.spec.versions)) -}}
  {{- $_ := set . "isLeftOut" true -}}
{{- end -}}
{{- if not .isHelm4 }}{{ $_ := set .annotations "kustochart/is-new" (empty .live | toString) }}{{ end -}}
{{- end }}
