{{/*
The object of the calling file with <@ standard.patches.key @> applied, or nothing if no patch is for it.
The argument is a list: the top-level context, then the object as KIND/NAME.
The file is rendered once more with .isUnpatched set, and then takes its `else` branch.
*/}}
{{- define "<@ prefix @>.applyPatches" -}}
{{- $root := first . -}}
{{- include "<@ prefix @>.restoreGroups" $root -}}
{{- with and (not $root.isUnpatched) (include "<@ prefix @>.patchesFor" .) -}}
  {{- $patches := . -}}
  {{- $_ := set $root "isUnpatched" true -}}
  {{- $text := include $root.Template.Name $root -}}
  {{- $_ := unset $root "isUnpatched" -}}
  {{- print "# Patched by <@ standard.patches.key @>." -}}
  {{- range splitList "\n---\n" $text -}}
    {{- $object := print . "\n" | fromYaml -}}
    {{- with and (not $object.kind) $object.Error }}{{ fail . }}{{ end -}}
    {{- $keys := dict "ports" (eq (toString $object.kind) "Service" | ternary "port" "containerPort") -}}
    {{- $keys = merge $keys (dict "volumeMounts" "mountPath" "volumeDevices" "devicePath" "hostAliases" "ip") -}}
    {{- $keys = merge $keys (dict "topologySpreadConstraints" "topologyKey" "ownerReferences" "uid") -}}
    {{- range list "containers" "initContainers" "env" "volumes" "imagePullSecrets" "secrets" "webhooks"
      "matchConditions" "resourceClaims" "schedulingGates" "variables" -}}
      {{- $_ := set $keys . "name" -}}
    {{- end -}}
    {{- $file := dict "object" $object -}}
    {{- range fromJsonArray $patches -}}
      {{- if $file.object }}{{ include "<@ prefix @>.mergePatch" (dict "to" $file "patch" (dict "object" .) "keys" $keys) }}{{ end -}}
    {{- end -}}
    {{- with $file.object }}{{ print "\n---\n" (include "<@ prefix @>.blockYaml" .) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}
