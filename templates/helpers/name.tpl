{{/*
The name of an object: the release's full name, then `suffix`. One that is longer than `limit` ends
in a hash of all of it, so that it stays distinct.
*/}}
{{- define "<@ prefix @>.name" -}}
{{- $chart := .root.Values.nameOverride | default "<@ name @>" | lower | replace "_" "-" -}}
{{- $release := .root.Release.Name -}}
{{- $start := .root.Values.fullnameOverride | default (contains $chart $release | ternary $release (print $release "-" $chart)) -}}
{{- /* A Service's name has no dots, and starts with a letter. */ -}}
{{- $start = regexReplaceAll "^([0-9])" (replace "." "-" $start) "r${1}" -}}
{{- $name := list $start .suffix | compact | join "-" -}}
{{- $limit := .limit | default 253 -}}
{{- if gt (len $name) $limit -}}
  {{- $name = print (trunc (sub $limit 9 | int) $name | trimAll "-.") "-" (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}
