{{/*
A name by a `scheme`, in which {release}, {chart}, {name} and {fullname} are as in a chart from `helm create`.
*/}}
{{- define "<@ prefix @>.scheme" -}}
{{- $release := .root.Release.Name -}}
{{- $name := <@ standard.nameOverride.of_root @> | default .root.Chart.Name -}}
{{- $fullname := <@ standard.fullnameOverride.of_root @> | default (contains $name $release | ternary $release (print $release "-" $name)) -}}
{{- $text := .scheme | replace "{release}" $release | replace "{chart}" .root.Chart.Name -}}
{{- $text | replace "{name}" (trunc 63 $name | trimSuffix "-") | replace "{fullname}" (trunc 63 $fullname | trimSuffix "-") -}}
{{- end }}
