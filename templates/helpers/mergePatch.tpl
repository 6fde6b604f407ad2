{{/*
Merges the map `patch` into the map `to`. Null and {$patch: delete} remove, and {$patch: replace} starts anew.
The items of a list merge by the field that `keys` has for it. Any other list is replaced.
*/}}
{{- define "<@ prefix @>.mergePatch" -}}
{{- range $field, $new := omit .patch "$patch" -}}
  {{- $old := index $.to $field -}}
  {{- $directive := and (kindIs "map" $new) (index $new "$patch") | default "" | toString -}}
  {{- if not (has $directive (list "" "delete" "replace")) -}}
    {{- fail (printf "$patch may be delete or replace, and not %s" $directive) -}}
  {{- else if or (kindIs "invalid" $new) (eq $directive "delete") -}}
    {{- $_ := unset $.to $field -}}
  {{- else if kindIs "map" $new -}}
    {{- if or $directive (not (kindIs "map" $old)) }}{{ $_ := set $.to $field dict }}{{ end -}}
    {{- include "<@ prefix @>.mergePatch" (dict "to" (index $.to $field) "patch" $new "keys" $.keys) -}}
  {{- else if and (kindIs "slice" $new) $.keys -}}
    {{- include "<@ prefix @>.mergePatchList" (dict "to" $.to "field" $field "patch" $new "keys" $.keys) -}}
  {{- else -}}
    {{- $_ := set $.to $field $new -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The same for the list in one `field` of `to`. New items come last, and a port with another protocol is a new one.
*/}}
{{- define "<@ prefix @>.mergePatchList" -}}
{{- $key := get .keys .field -}}
{{- $restart := dict "$patch" "replace" -}}
{{- $items := index .to .field | default list -}}
{{- $isMerged := and $key .patch (kindIs "slice" $items) (not (has $restart .patch)) -}}
{{- if $isMerged -}}
  {{- range $items }}{{ $isMerged = and $isMerged (kindIs "map" .) (hasKey . $key) }}{{ end -}}
{{- end -}}
{{- if not $isMerged }}{{ $items = list }}{{ end -}}
{{- $isMerged = and $isMerged $items -}}
{{- range $item := without .patch $restart -}}
  {{- $isMap := kindIs "map" $item -}}
  {{- $by := and $isMap (hasKey $item $key) | ternary $key "name" -}}
  {{- if and $isMerged (not (and $isMap (hasKey $item $by))) -}}
    {{- fail (printf "each item of a patch to %s needs its %s" $.field $key) -}}
  {{- else if and $isMap (hasKey $item "$patch") (not $key) -}}
    {{- fail (printf "a patch replaces the whole of %s, so list the items to keep" $.field) -}}
  {{- end -}}
  {{- $result := list -}}
  {{- $isFound := false -}}
  {{- range $items -}}
    {{- $slot := dict "item" . -}}
    {{- if and $isMerged (eq (toJson (index . $by)) (toJson (index $item $by)))
      (or (eq $by "name") (not $item.protocol) (eq $item.protocol (.protocol | default "TCP"))) -}}
      {{- $isFound = true -}}
      {{- include "<@ prefix @>.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) -}}
    {{- end -}}
    {{- $result = concat $result (values $slot) -}}
  {{- end -}}
  {{- $slot := dict -}}
  {{- if not $isFound }}{{ include "<@ prefix @>.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) }}{{ end -}}
  {{- $items = concat $result (values $slot) -}}
{{- end -}}
{{- $_ := set .to .field ($items | default list) -}}
{{- end }}
