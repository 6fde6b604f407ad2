{{/*
A program fills the entries that `setting` lists. If they have to exist from the start, a hook makes the object once,
and no revision has it. If an earlier revision may have them, Helm would delete them, so they are carried along.
*/}}
{{- define "<@ prefix @>.filled" -}}
{{- $entries := merge dict (.object.data | default dict) (.object.stringData | default dict) -}}
{{- $isEmpty := values $entries | compact | empty -}}
{{- if and $entries $isEmpty (not .live) -}}
  {{- $_ := set . "hook" "pre-install,pre-upgrade" -}}
{{- else if and $isEmpty .isOurs .isKept (get .marks "helm.sh/hook") -}}
  {{- $_ := set . "isLeftOut" true -}}
{{- else -}}
  {{- range $key, $value := .live.data -}}
    {{- $isTheirs := and $.isApplied (contains (toJson (print "f:" $key)) $.others) -}}
    {{- $mayBeOmitted := and (not (hasKey $entries $key)) (or $isTheirs (not $value) (get $.marks "kustochart/filled")) -}}
    {{- if and (has $key $.setting) (not (get $entries $key)) (not $mayBeOmitted) -}}
      {{- $_ := set (set $.object "data" (set ($.object.data | default dict) $key $value)) "stringData" (omit ($.object.stringData | default dict) $key) -}}
      {{- if not $.object.stringData }}{{ $_ := unset $.object "stringData" }}{{ end -}}
      {{- $_ := set $ "isChanged" true -}}
    {{- end -}}
  {{- end -}}
  {{- if not .isChanged }}{{ $_ := set .annotations "kustochart/filled" "true" }}{{ end -}}
{{- end -}}
{{- end }}
