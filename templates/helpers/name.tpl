{{/*
The name of an object: the release's full name, then `suffix`. One that is longer than `limit` ends
in a hash of all of it, so that it stays distinct.
*/}}
{{- define "<@ prefix @>.name" -}}
{{- $chart := <@ standard.nameOverride.of_root @> | default .root.Chart.Name | lower | replace "_" "-" -}}
{{- $release := .root.Release.Name -}}
{{- /* Two aliases of this chart may both occur in the release's name, so each is always spelt out. */ -}}
{{- $isSaid := and (contains $chart $release) (or <@ standard.nameOverride.of_root @> (eq .root.Chart.Name "<@ name @>")) | empty | not -}}
{{- $start := <@ standard.fullnameOverride.of_root @> | default ($isSaid | ternary $release (print $release "-" $chart)) -}}
{{- /* A Service's name has no dots, and starts with a letter. */ -}}
{{- $start = regexReplaceAll "^([0-9])" (replace "." "-" $start) "r${1}" -}}
{{- $name := list $start .suffix | compact | join "-" -}}
{{- $limit := .limit | default 253 -}}
{{- if gt (len $name) $limit -}}
  {{- $name = print (trunc (sub $limit 9 | int) $name | trimAll "-.") "-" (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}
