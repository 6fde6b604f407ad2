{{/*
Replaces the placeholders for the release's name and namespace in one `key` of a `group`. Unlike tpl, this runs no code.
Other text that looks meant for Helm stays, and NOTES.txt gets to know where it is `at`.
*/}}
{{- define "<@ prefix @>.withReleaseNames" -}}
{{- $json := get .group .key | list | toJson -}}
{{- if contains "{{" $json -}}
  {{- $names := pick .root.Release "Name" "Namespace" -}}
<%- if standard.namespaceOverride.is_offered %>
  {{- with <@ standard.namespaceOverride.of_root @> }}{{ $_ := set $names "Namespace" . }}{{ end -}}
<%- endif %>
  {{- range $field, $name := $names -}}
    {{- $json = regexReplaceAllLiteral (printf `\{\{ *[.]Release[.]%s *\}\}` $field) $json $name -}}
  {{- end -}}
  {{- $_ := set .group .key (fromJsonArray $json | first) -}}
  {{- range regexFindAll `\{\{-? *(\$?[.](Values|Chart|Release|Capabilities)\b|include |tpl )[^}]*\}\}` $json -1 -}}
    {{- if not (contains . (toJson $.default)) -}}
      {{- $_ := set $.root "keptAsText" (set ($.root.keptAsText | default dict) (trimPrefix "/" $.at | replace "/" ".") .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}
