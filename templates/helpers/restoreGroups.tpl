{{/*
Fills in the defaults that values.yaml cannot give, once for all templates. Takes the top-level context.
<@ defaults_file @> has them, and says when each applies.
*/}}
{{- define "<@ prefix @>.restoreGroups" -}}
{{- if not (hasKey . "hasAllGroups") -}}
  {{- $_ := set . "hasAllGroups" true -}}
  {{- $groups := .Files.Get "<@ defaults_file @>" | fromYaml -}}
  {{- $hasBraces := contains "{{" (toJson .Values) -}}
  {{- range $path, $defaults := $groups -}}
    {{- $group := $.Values -}}
    {{- range splitList "/" $path | compact -}}
      {{- if kindIs "invalid" (index $group .) }}{{ $_ := set $group . ($defaults.withGroup | default dict) }}{{ end -}}
      {{- $group = index $group . -}}
    {{- end -}}
<%- for group in versioned_groups %>
    {{- if eq $path "/<@ group.path @>" -}}
      {{- $above := $.Values -}}
      {{- range splitList "/" $path | compact | initial }}{{ $above = index $above . }}{{ end -}}
      {{- include "<@ prefix @>.withVersionedKeys" (dict "above" $above "key" (base $path) "pattern" "<@ group.pattern @>") -}}
    {{- end -}}
<%- endfor %>
<%- if standard.imageDefaults.is_offered %>
    {{- if and (not $group.tag) (eq (get ($.Values.imageDefaults | default dict) $path) (print $group.registry "/" $group.repository)) -}}
      {{- $_ := unset (set $group "registry" (dig "withGroup" "registry" "" $defaults)) "repository" -}}
    {{- end -}}
<%- endif %>
    {{- range $defaults.neverEmpty -}}
      {{- $given := pick $group . -}}
      {{- include "<@ prefix @>.prune" (list $given "") -}}
      {{- if not $given }}{{ $_ := unset $group . }}{{ end -}}
    {{- end -}}
    {{- range $key, $default := $defaults.ifNull -}}
      {{- if kindIs "invalid" (index $group $key) }}{{ $_ := set $group $key $default }}{{ end -}}
    {{- end -}}
    {{- $unset := $defaults.ifUnset | default dict -}}
    {{- range $key, $default := $unset -}}
      {{- if has (index $group $key) (list nil "") -}}
        {{- $_ := set $group $key $default -}}
<%- if standard.imageDefaults.is_offered %>
      {{- else if and $.Release.IsUpgrade (not (hasKey $.Values "imageDefaults")) (ne (toJson (index $group $key)) (toJson $default)) -}}
        {{- fail (printf "--reuse-values has brought %s.%s along, which may be the old chart's default. Upgrade with --reset-then-reuse-values once." (trimPrefix "/" $path | replace "/" ".") $key) -}}
<%- endif %>
      {{- end -}}
    {{- end -}}
    {{- range $key, $value := and $hasBraces $group | default dict -}}
      {{- $at := print (trimSuffix "/" $path) "/" $key -}}
      {{- if not (or (hasKey $groups $at) (has $key ($defaults.asWritten | default list)) (deepEqual $value (get $unset $key))) -}}
        {{- include "<@ prefix @>.withReleaseNames" (dict "root" $ "group" $group "key" $key "at" $at "default" (get $unset $key)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}
