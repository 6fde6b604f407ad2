{{/*
The standard labels, less those that the object sets itself.
Takes a list: the top-level context, then the keys of the object's own labels.
*/}}
{{- define "parcel-operator.labels" -}}
{{- $root := first . -}}
{{- $labels := dict "app.kubernetes.io/instance" $root.Release.Name "app.kubernetes.io/managed-by" $root.Release.Service -}}
{{- $versions := dict "app.kubernetes.io/version" $root.Chart.AppVersion "helm.sh/chart" (print "parcel-operator-" $root.Chart.Version) -}}
{{- range $key, $text := $versions -}}
  {{- $_ := set $labels $key (regexReplaceAll "[^A-Za-z0-9._-]" $text "_" | trunc 63 | trimAll "._-") -}}
{{- end -}}
{{- range rest . -}}
  {{- $_ := unset $labels . -}}
{{- end -}}
{{- toYaml $labels -}}
{{- end }}

{{/*
An image reference, from a map with registry, repository, tag and digest.
*/}}
{{- define "parcel-operator.image" -}}
{{- with .registry }}{{ . }}/{{ end -}}
{{- .repository -}}
{{- /* A tag that is written as a number would print as 2.0250101e+07. */ -}}
{{- if kindIs "string" .tag }}{{ with .tag }}:{{ . }}{{ end }}{{ else if not (kindIs "invalid" .tag) }}:{{ toJson .tag }}{{ end -}}
{{- with .digest }}@{{ . }}{{ end -}}
{{- end }}

{{/*
A map or list as YAML. Helm would damage some strings that toYaml prints (it trims final newlines
and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "parcel-operator.yaml" -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson .)) -}}
  {{- toYaml . -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := . -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "parcel-operator.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "parcel-operator.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
{{- end -}}
{{- end }}

{{/*
Any value on one line, as JSON. The few characters that JSON allows and YAML does not are escaped.
*/}}
{{- define "parcel-operator.json" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]` $json -1 -}}
  {{- $json = replace . (printf "%+q" . | trimAll `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}
