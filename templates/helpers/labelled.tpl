{{/*
A Namespace that the chart cannot set has to have the labels that `setting` lists already.
*/}}
{{- define "<@ prefix @>.labelled" -}}
{{- $name := .object.metadata.name -}}
{{- $missing := list -}}
{{- range $key := and (not .isOurs) (or .live (and (not .isHelm4) (eq $name .root.Release.Namespace))) .setting | default list -}}
  {{- $wanted := dig "metadata" "labels" $key "" $.object -}}
  {{- if ne (dig "metadata" "labels" $key "(none)" $.live) $wanted }}{{ $missing = append $missing (print $key "=" $wanted) }}{{ end -}}
{{- end -}}
{{- with $missing -}}
  {{- fail (printf "the namespace %s needs labels that Helm cannot give it. To go on without, set <@ standard.required.key @>=false. Or run: %skubectl label namespace %s --overwrite %s"
    $name (empty $.live | ternary (print "kubectl create namespace " $name " && ") "") $name (join " " .)) -}}
{{- end -}}
{{- end }}
