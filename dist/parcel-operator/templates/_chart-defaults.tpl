{{/* Fills in the defaults that values.yaml cannot give, once for all templates. files/generated-defaults.yaml has them. */}}
{{- define "parcel-operator.restoreGroups" -}}
{{- if not (hasKey . "hasAllGroups") -}}
  {{- $groups := (set . "hasAllGroups" true).Files.Get "files/generated-defaults.yaml" | fromYaml -}}
  {{- $hasBraces := contains "{{" (toJson .Values) -}}
  {{- range $path, $defaults := $groups -}}
    {{- $group := $.Values -}}
    {{- range splitList "/" $path | compact -}}
      {{- if kindIs "invalid" (index $group .) }}{{ $_ := set $group . ($defaults.withGroup | default dict) }}{{ end -}}
      {{- $group = index $group . -}}
    {{- end -}}
    {{- range $key, $value := $hasBraces | ternary $group dict -}}
      {{- $at := print (trimSuffix "/" $path) "/" $key -}}
      {{- if and $value (not (hasKey $groups $at)) (contains "{{" (toJson $value)) -}}
        {{- include "parcel-operator.withReleaseNames" (dict "root" $ "group" $group "key" $key "at" $at "kept" (dig "asWritten" $key list $defaults)) -}}
      {{- end -}}
    {{- end -}}
    {{- if and $group.repository (not $group.tag) (eq (get ($.Values.imageDefaults | default dict) $path) (print $group.registry "/" $group.repository)) -}}
      {{- $_ := merge (unset (unset $group "registry") "repository") (pick ($defaults.withGroup | default dict) "registry") -}}
    {{- end -}}
    {{- range $defaults.neverEmpty -}}
      {{- $given := pick $group . -}}
      {{- include "parcel-operator.prune" (list $given "") }}{{ if not $given }}{{ $_ := unset $group . }}{{ end -}}
    {{- end -}}
    {{- range $key, $default := $defaults.ifNull -}}
      {{- if kindIs "invalid" (index $group $key) }}{{ $_ := set $group $key $default }}{{ end -}}
    {{- end -}}
    {{- range $key, $default := $defaults.ifUnset -}}
      {{- if has (index $group $key) (list nil "") }}{{ $_ := set $group $key $default }}{{ end -}}
      {{- include "parcel-operator.refuseReused" (dict "root" $ "at" (print $path "/" $key) "value" (index $group $key) "default" $default) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* Under --reuse-values from a chart that had no imageDefaults, a `value` that is not the `default` may be that chart's. */}}
{{- define "parcel-operator.refuseReused" -}}
{{- if and .root.Release.IsUpgrade (not (hasKey .root.Values "imageDefaults")) (ne (toJson .value) (toJson .default)) -}}
  {{- fail (printf "--reuse-values has brought %s along, which may be the old chart's default. Upgrade with --reset-then-reuse-values once."
    (trimAll "/" .at | replace "/" ".")) -}}
{{- end -}}
{{- end }}

{{/* Replaces the placeholders for the release's name and namespace in one `key` of a `group`, but for the texts that are `kept`.
Unlike tpl, this runs no code. NOTES.txt is told of other text that looks meant for Helm. */}}
{{- define "parcel-operator.withReleaseNames" -}}
{{- $names := pick .root.Release "Name" "Namespace" -}}
{{- with and (ne .at "/namespaceOverride") .root.Values.namespaceOverride -}}
  {{- $_ := set $names "Namespace" (replace "{{ .Release.Name }}" $names.Name . | replace "{{ .Release.Namespace }}" $names.Namespace) -}}
{{- end -}}
{{- $json := get .group .key | list | toJson -}}
{{- range regexFindAll `\{\{-? *(\$?[.](Values|Chart|Release|Capabilities)\b|include |tpl )[^}]*\}\}` $json -1 | uniq -}}
  {{- $name := get $names (trimAll "{ }" . | trimPrefix ".Release.") -}}
  {{- if not (or (has "*" $.kept) (contains . (toJson $.kept))) -}}
    {{- if $name }}{{ $json = replace . $name $json }}{{ $_ := set $.group $.key (fromJsonArray $json | first) -}}
    {{- else }}{{ $_ := set $.root "keptAsText" (set ($.root.keptAsText | default dict) (trimPrefix "/" $.at | replace "/" ".") .) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* `value` as JSON, with each key of `with` replaced by its text. Unlike tpl, this runs no code. */}}
{{- define "parcel-operator.fill" -}}
{{- $json := toJson .value -}}
{{- range $placeholder, $text := .with }}{{ $json = replace $placeholder (toJson $text | trimPrefix `"` | trimSuffix `"`) $json }}{{ end -}}
{{- $json -}}
{{- end }}
