{{/* A name by a `scheme`, in which {release}, {chart}, {name} and {fullname} are as in a chart from `helm create`. {version} and
{appVersion} are the chart's. The text before {cut} is cut so that the whole has at most 63 characters. */}}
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

{{/* A `name` that ends in a hash of its object's content. It gets another if values have made `changes` to that. */}}
{{- define "<@ prefix @>.hashedName" -}}
{{- if trim .changes -}}
  {{- regexReplaceAll "-[a-z0-9]{10}$" .name "" }}-{{ print .name .changes | sha256sum | trunc 10 -}}
{{- else -}}
  {{- .name -}}
{{- end -}}
{{- end }}

{{/* The `name` of the Job that a `file` renders. With `recreate`, it ends in a hash of the Job's spec. */}}
{{- define "<@ prefix @>.recreatedName" -}}
{{- if and .recreate (not .root.isHashing) -}}
  {{- $template := dict "Name" (print .root.Template.BasePath "/" .file) "BasePath" .root.Template.BasePath -}}
  {{- $root := set (set (omit .root "isUnpatched") "Template" $template) "isHashing" true -}}
  {{- $job := include $template.Name (set $root "isPlain" true) | splitList "\n---\n" | last | fromYaml -}}
  {{- trunc 54 .name | trimAll "-." }}-{{ omit $job.spec "suspend" | toJson | sha256sum | trunc 8 -}}
{{- else -}}
  {{- .name -}}
{{- end -}}
{{- end }}
