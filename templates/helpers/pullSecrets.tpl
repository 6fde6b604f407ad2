{{/*
<@ standard.imagePullSecrets.key @> as list items, less those named in `own`. Each is a name or {name: …}.
*/}}
{{- define "<@ prefix @>.pullSecrets" -}}
{{- $secrets := list -}}
{{- range <@ standard.imagePullSecrets.of_root @> -}}
  {{- $secret := kindIs "map" . | ternary . (dict "name" .) -}}
  {{- if not (has $secret.name ($.own | default list)) }}{{ $secrets = append $secrets $secret }}{{ end -}}
{{- end -}}
{{- with uniq $secrets }}{{ toYaml . }}{{ end -}}
{{- end }}
