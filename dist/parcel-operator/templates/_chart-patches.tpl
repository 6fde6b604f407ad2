{{/* The object of the calling file with patches applied, or nothing if no patch is for it. Takes a list: the
top-level context, then the object as KIND/NAME. The file is rendered once more, and then takes its `else` branch. */}}
{{- define "parcel-operator.applyPatches" -}}
{{- $root := first . -}}
{{- include "parcel-operator.restoreGroups" $root -}}
{{- with and $root.Values.patches (not $root.isUnpatched) (include "parcel-operator.patchesFor" .) -}}
  {{- $patches := . -}}
  {{- $text := include $root.Template.Name (set $root "isUnpatched" true) -}}
  {{- $_ := unset $root "isUnpatched" -}}
  {{- print "# Patched by patches." -}}
  {{- range splitList "\n---\n" $text -}}
    {{- $object := print . "\n" | fromYaml -}}
    {{- with and (not $object.kind) $object.Error }}{{ fail . }}{{ end -}}
    {{- $keys := dict "ports" (eq (toString $object.kind) "Service" | ternary "port" "containerPort")
      "containers" "name" "drivers" "name" "env" "name" "ephemeralContainers" "name" "hostAliases" "ip"
      "imagePullSecrets" "name" "initContainers" "name" "matchConditions" "name" "ownerReferences" "uid" "resourceClaims" "name"
      "schedulingGates" "name" "secrets" "name" "topologySpreadConstraints" "topologyKey" "variables" "name" "volumeDevices" "devicePath"
      "volumeMounts" "mountPath" "volumes" "name" "webhooks" "name" "x-kubernetes-validations" "rule" -}}
    {{- $file := dict "object" $object -}}
    {{- range fromJsonArray $patches -}}
      {{- if $file.object }}{{ include "parcel-operator.mergePatch" (dict "to" $file "patch" (dict "object" .) "keys" $keys) }}{{ end -}}
    {{- end -}}
    {{- with $file.object }}{{ print "\n---\n" (include "parcel-operator.blockYaml" .) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* The patches for that object as a JSON list, those for its whole kind first. Gives nothing if there are none. */}}
{{- define "parcel-operator.patchesFor" -}}
{{- $patches := list -}}
{{- $all := (first .).Values.patches -}}
{{- range and $all (prepend (rest .) (regexReplaceAll "/.*" (index . 1) "/*")) -}}
  {{- with index $all . }}{{ $patches = append $patches . }}{{ end -}}
{{- end -}}
{{- with $patches }}{{ toJson . }}{{ end -}}
{{- end }}

{{/* Merges the map `patch` into the map `to`. Null and {$patch: delete} remove, and {$patch: replace} starts anew. The items of a
list merge by the field that `keys` has for it. Any other list is replaced. */}}
{{- define "parcel-operator.mergePatch" -}}
{{- range $field, $new := omit .patch "$patch" -}}
  {{- $old := index $.to $field -}}
  {{- $directive := and (kindIs "map" $new) (index $new "$patch") | default "" | toString -}}
  {{- if not (has $directive (list "" "delete" "replace")) -}}
    {{- fail (printf "$patch may be delete or replace, and not %s" $directive) -}}
  {{- else if or (kindIs "invalid" $new) (eq $directive "delete") -}}
    {{- $_ := unset $.to $field -}}
  {{- else if kindIs "map" $new -}}
    {{- if or $directive (not (kindIs "map" $old)) }}{{ $_ := set $.to $field dict }}{{ end -}}
    {{- include "parcel-operator.mergePatch" (dict "to" (index $.to $field) "patch" $new "keys" $.keys) -}}
  {{- else if and (kindIs "slice" $new) $.keys -}}
    {{- include "parcel-operator.mergePatchList" (dict "to" $.to "field" $field "patch" $new "keys" $.keys) -}}
  {{- else -}}
    {{- $_ := set $.to $field $new -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* The same for the list in one `field` of `to`. New items come last, and a port with another protocol is a new one. */}}
{{- define "parcel-operator.mergePatchList" -}}
{{- $key := get .keys .field -}}
{{- $restart := dict "$patch" "replace" -}}
{{- $items := index .to .field | default list -}}
{{- $isMerged := and $key .patch (kindIs "slice" $items) (not (has $restart .patch)) -}}
{{- range and $isMerged $items | default list }}{{ $isMerged = and $isMerged (kindIs "map" .) (hasKey . $key) }}{{ end -}}
{{- if not $isMerged }}{{ $items = list }}{{ end -}}
{{- $isMerged = and $isMerged $items -}}
{{- range $item := without .patch $restart -}}
  {{- $isMap := kindIs "map" $item -}}
  {{- $by := and $isMap (hasKey $item $key) | ternary $key "name" -}}
  {{- if and $isMerged (not (and $isMap (hasKey $item $by))) -}}
    {{- fail (printf "each item of a patch to %s needs its %s" $.field $key) -}}
  {{- else if and $isMap (hasKey $item "$patch") (not $key) -}}
    {{- fail (printf "a patch replaces the whole of %s, so list the items to keep" $.field) -}}
  {{- end -}}
  {{- $result := list -}}
  {{- $isFound := false -}}
  {{- range $items -}}
    {{- $slot := dict "item" . -}}
    {{- if and $isMerged (eq (toJson (index . $by)) (toJson (index $item $by)))
      (or (eq $by "name") (not $item.protocol) (eq $item.protocol (.protocol | default "TCP"))) -}}
      {{- $isFound = true -}}
      {{- include "parcel-operator.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) -}}
    {{- end -}}
    {{- $result = concat $result (values $slot) -}}
  {{- end -}}
  {{- $slot := dict -}}
  {{- if not $isFound }}{{ include "parcel-operator.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) }}{{ end -}}
  {{- $items = concat $result (values $slot) -}}
{{- end -}}
{{- $_ := set .to .field ($items | default list) -}}
{{- end }}
