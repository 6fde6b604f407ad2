{{/*
Helm 4 applies a hook on the server, and never rolls it back or deletes it. A hook cannot be forced, so a CRD whose
fields others manage is none. A CRD from a later version of this chart stays as it is.
*/}}
{{- define "<@ prefix @>.forwardOnly" -}}
{{- $claims := contains "caBundle" (toJson .object.spec.conversion) | ternary `"f:(group|versions|caBundle)"` `"f:(group|versions)"` -}}
{{- $isHelms := and .isApplied .isKept (or .isOurs (not .owner)) (not (regexMatch $claims .others)) -}}
{{- $isHook := and .isHelm4 .isToBeKept (or (not .live) $isHelms) -}}
{{- if $isHook }}{{ $_ := set (set . "hook" "pre-install,pre-upgrade") "isLeftOut" false }}{{ end -}}
{{- with dig "metadata" "labels" "helm.sh/chart" "" .live | trimPrefix "<@ name @>-" | regexFind `^\d+\.\d+\.\d+` -}}
  {{- if and $.isKept (or $isHook (not $.isOurs)) (semverCompare (print ">" (regexFind `\d+\.\d+\.\d+` $.root.Chart.Version)) .) -}}
    {{- $_ := set $ "isLeftOut" true -}}
  {{- end -}}
{{- end -}}
{{- end }}
