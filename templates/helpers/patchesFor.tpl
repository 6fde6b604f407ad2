{{/*
The patches for an object as a JSON list, those for its whole kind first. Gives nothing if there are none.
The argument is a list: the top-level context, then each KIND/NAME that the object goes by.
*/}}
{{- define "<@ prefix @>.patchesFor" -}}
<%- if standard.patches.is_offered %>
{{- $targets := rest . -}}
{{- with first . -}}
  {{- with $all := <@ standard.patches.code @> -}}
    {{- $patches := list -}}
    {{- range prepend $targets (regexReplaceAll "/.*" (first $targets) "/*") -}}
      {{- with index $all . }}{{ $patches = append $patches . }}{{ end -}}
    {{- end -}}
    {{- with $patches }}{{ toJson . }}{{ end -}}
  {{- end -}}
{{- end -}}
<%- endif %>
{{- end }}
