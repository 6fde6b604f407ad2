{{- /* The values whose defaults the options change: as values.yaml has each, and as the options make it. */}}
{{- define "lighthouse.optionDefaults" }}
{{- if .Values.highAvailability.enabled }}
- key:
    - replicaCount
  default: 1
  current: 3
{{- end }}
{{- end }}
