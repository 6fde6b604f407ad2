{{/*
The value of the label that tells these pods from those of other releases, and of other aliases of this
chart within one release. An alias whose nameOverride is the chart's own name counts as no alias.
*/}}
{{- define "<@ prefix @>.instance" -}}
{{- if has "<@ name @>" (list .Chart.Name <@ standard.nameOverride.code @>) -}}
  {{- .Release.Name -}}
{{- else -}}
  {{- print .Release.Name "-" (sha256sum .Chart.Name | trunc 8) -}}
{{- end -}}
{{- end }}
