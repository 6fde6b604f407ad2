{{/*
A hook needs this object before Helm has made it. So a first copy is made before the hooks, and a second deletes that
after them. What holds data is made by a hook alone.
*/}}
{{- define "<@ prefix @>.neededByHooks" -}}
{{- if not (or .live .hook) -}}
  {{- if .isToBeKept -}}
    {{- $_ := set . "hook" "pre-install,pre-upgrade" -}}
  {{- else -}}
    {{- $last := dict "helm.sh/hook-weight" "1000" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
    {{- range list dict $last -}}
      {{- include "<@ prefix @>.fitted" (merge (dict "hook" "pre-install,pre-upgrade" "isCopy" true "annotations" .) (pick $ "root" "release" "object" "text" "isChanged")) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}
