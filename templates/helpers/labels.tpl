{{/*
The standard labels, less those that the object sets itself.
Takes a list: the top-level context, then the keys of the object's own labels.
*/}}
{{- define "<@ prefix @>.labels" -}}
{{- $root := first . -}}
{{- $labels := dict "app.kubernetes.io/instance" $root.Release.Name "app.kubernetes.io/managed-by" $root.Release.Service -}}
{{- $versions := dict "app.kubernetes.io/version" $root.Chart.AppVersion "helm.sh/chart" (print "<@ name @>-" $root.Chart.Version) -}}
{{- range $key, $text := $versions -}}
  {{- $_ := set $labels $key (regexReplaceAll "[^A-Za-z0-9._-]" $text "_" | trunc 63 | trimAll "._-") -}}
{{- end -}}
{{- range rest . -}}
  {{- $_ := unset $labels . -}}
{{- end -}}
{{- toYaml $labels -}}
{{- end }}
