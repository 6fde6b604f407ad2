{{/*
A name by a `scheme`, in which {release}, {chart}, {name} and {fullname} are as in a chart from `helm create`.
{version} and {appVersion} are the chart's. The text before {cut} is cut so that the whole has at most 63 characters.
*/}}
{{- define "<@ prefix @>.scheme" -}}
{{- $release := .root.Release.Name -}}
{{- $name := <@ standard.nameOverride.of_root @> | default .root.Chart.Name -}}
{{- $fullname := <@ standard.fullnameOverride.of_root @> | default (contains $name $release | ternary $release (print $release "-" $name)) -}}
{{- $text := .scheme | replace "{release}" $release | replace "{chart}" .root.Chart.Name -}}
{{- $text = $text | replace "{version}" .root.Chart.Version | replace "{appVersion}" .root.Chart.AppVersion | replace "+" "_" -}}
{{- $text = $text | replace "{name}" (trunc 63 $name | trimSuffix "-") | replace "{fullname}" (trunc 63 $fullname | trimSuffix "-") -}}
{{- if contains "{cut}" $text -}}
  {{- $parts := splitList "{cut}" $text -}}
  {{- $room := sub 63 (len (last $parts)) | max 1 | int -}}
  {{- $text = print (first $parts | trunc $room | trimSuffix "-") (last $parts) -}}
{{- end -}}
{{- $text -}}
{{- end }}
