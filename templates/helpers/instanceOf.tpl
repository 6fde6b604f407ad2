{{/*
Helm refuses an object whose kind the cluster lacks, so until then an instance of the CRD that `setting` names is a hook.
Helm 3 would silently skip any change to it in the next step, which adopts it.
*/}}
{{- define "<@ prefix @>.instanceOf" -}}
{{- $checksum := omit .object "metadata" | toJson | sha256sum -}}
{{- $_ := set (set . "mayHaveBeenHook" true).annotations "checksum/content" $checksum -}}
{{- if not .isKnown -}}
  {{- $_ := set . "hook" "post-install,post-upgrade" -}}
{{- else if and (not .isHelm4) (not (has (get .marks "checksum/content") (list "" $checksum))) -}}
  {{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .setting -}}
  {{- if or .root.Release.IsInstall (eq (dig "metadata" "annotations" "kustochart/is-new" "" $crd) "true") -}}
    {{- $name := print .setting "/" .object.metadata.name -}}
    {{- fail (printf "Helm 3 cannot change %s while it adopts it. First run this once with the chart and values that made it. Or change it by hand, and run: kubectl annotate %s --namespace %s checksum/content-"
      $name $name (.object.metadata.namespace | default .root.Release.Namespace)) -}}
  {{- end -}}
{{- end -}}
{{- end }}
