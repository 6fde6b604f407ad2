{{/*
The labels that an object gains: the standard ones, then <@ standard.commonLabels.key @>, then `extra`.
Those named in `own` are left out, since the object sets them itself.
*/}}
{{- define "<@ prefix @>.labels" -}}
{{- $labels := dict "app.kubernetes.io/instance" .root.Release.Name -}}
{{- $versions := dict "app.kubernetes.io/version" .root.Chart.AppVersion "helm.sh/chart" (print "<@ name @>-" .root.Chart.Version) -}}
{{- range $key, $text := $versions -}}
  {{- $_ := set $labels $key (regexReplaceAll "[^A-Za-z0-9._-]" $text "_" | trunc 63 | trimAll "._-") -}}
{{- end -}}
{{- $common := list $labels <@ standard.commonLabels.of_root @> -}}
{{- $own := append (.own | default list) "app.kubernetes.io/managed-by" -}}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- with include "<@ prefix @>.strings" (dict "common" $common "extra" .extra "own" $own) }}
{{ . }}
{{- end -}}
{{- end }}
