{{/*
The labels that an object gains: the standard ones, then global.commonLabels, then `extra`.
Those named in `own` are left out, since the object sets them itself.
*/}}
{{- define "canal.crds.labels" -}}
{{- $labels := dict "app.kubernetes.io/instance" .root.Release.Name -}}
{{- $versions := dict "app.kubernetes.io/version" .root.Chart.AppVersion "helm.sh/chart" (print "canal-" .root.Chart.Version) -}}
{{- range $key, $text := $versions -}}
  {{- $_ := set $labels $key (regexReplaceAll "[^A-Za-z0-9._-]" $text "_" | trunc 63 | trimAll "._-") -}}
{{- end -}}
{{- $common := list $labels (.root.Values.global).commonLabels -}}
{{- $own := append (.own | default list) "app.kubernetes.io/managed-by" -}}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- with include "canal.crds.strings" (dict "common" $common "extra" .extra "own" $own) }}
{{ . }}
{{- end -}}
{{- end }}

{{/*
The annotations that an object gains: global.commonAnnotations, then `extra`, less those named in `own`.
*/}}
{{- define "canal.crds.annotations" -}}
{{- include "canal.crds.strings" (dict "common" (list (.root.Values.global).commonAnnotations) "extra" .extra "own" .own) -}}
{{- end }}

{{/*
The maps in the list `common`, then the map `extra`, merged into one map of strings, as YAML.
Nulls and the keys named in `own` are left out. Gives nothing if nothing is left.
*/}}
{{- define "canal.crds.strings" -}}
{{- $merged := dict -}}
{{- range append (.common | default list) .extra -}}
  {{- range $key, $value := . -}}
    {{- if or (kindIs "invalid" $value) (has $key ($.own | default list)) -}}
      {{- $_ := unset $merged $key -}}
    {{- else -}}
      {{- $_ := set $merged $key (include "canal.crds.text" $value) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $merged }}{{ include "canal.crds.yaml" . }}{{ end -}}
{{- end }}

{{/*
A string, number or boolean as text. toString would print a million as 1e+06.
*/}}
{{- define "canal.crds.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end }}

{{/*
A map or list as YAML. Helm would damage some strings that toYaml prints (it trims final newlines
and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "canal.crds.yaml" -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson .)) -}}
  {{- toYaml . -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := . -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "canal.crds.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "canal.crds.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
{{- end -}}
{{- end }}

{{/*
Any value on one line, as JSON. The few characters that JSON allows and YAML does not are escaped.
*/}}
{{- define "canal.crds.json" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]` $json -1 -}}
  {{- $json = replace . (printf "%+q" . | trimAll `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}
