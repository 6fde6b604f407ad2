{{/*
Leaves an object alone that another installer has made. `kubectl replace` takes our own marks off, and Helm would then
delete what a revision leaves out.
*/}}
{{- define "<@ prefix @>.shared" -}}
{{- $isStripped := and .root.Release.IsUpgrade .isByHelm (not .isKept) (not .owner) (contains "kubectl-replace" .others) -}}
{{- if and .live (not .isOurs) (not $isStripped) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}
