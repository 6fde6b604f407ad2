{{/*
The annotations that an object gains: <@ standard.commonAnnotations.key @>, then `extra`, less those named in `own`.
The list `sync` has options for Argo CD, which join those of the installer.
*/}}
{{- define "<@ prefix @>.annotations" -}}
{{- $common := <@ standard.commonAnnotations.of_root @> -}}
{{- $computed := dict -}}
{{- with .sync | default list | compact -}}
  {{- $key := "argocd.argoproj.io/sync-options" -}}
  {{- $given := get ($.extra | default dict) $key | default (get ($common | default dict) $key) -}}
  {{- $_ := set $computed $key (prepend . $given | compact | uniq | join ",") -}}
{{- end -}}
{{- include "<@ prefix @>.strings" (dict "common" (list $common .extra) "extra" $computed "own" .own) -}}
{{- end }}
