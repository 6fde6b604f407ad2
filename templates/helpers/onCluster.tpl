{{/*
The objects of the calling file, fitted to what the cluster has. Gives nothing without a cluster.
Each argument besides `root` names a step, which runs unless its `setting` is empty. A step reads the `object` and its
`live` state. It may add `annotations`, make it a `hook`, or say that it `isChanged` or `isLeftOut`.
*/}}
{{- define "<@ prefix @>.onCluster" -}}
{{- $root := .root -}}
{{- if and (not $root.isPlain) (omit . "root" | values | compact) (include "<@ prefix @>.hasCluster" $root) -}}
  {{- $texts := include $root.Template.Name (set $root "isPlain" true) | splitList "\n---\n" -}}
  {{- $_ := unset $root "isPlain" -}}
  {{- print "# Fitted to the cluster." -}}
  {{- range $text := $texts -}}
    {{- $it := dict "root" $root "text" $text "object" (fromYaml $text) "annotations" dict -}}
    {{- with and (not $it.object.kind) $it.object.Error }}{{ fail . }}{{ end -}}
    {{- if $it.object.kind -}}
      {{- $isKnown := or (not $.instanceOf) ($root.Capabilities.APIVersions.Has (print $it.object.apiVersion "/" $it.object.kind)) -}}
      {{- include "<@ prefix @>.lookUp" (set $it "isKnown" $isKnown) -}}
      {{- range $step, $setting := omit $ "root" -}}
        {{- if $setting }}{{ include (print "<@ prefix @>." $step) (set $it "setting" $setting) }}{{ end -}}
      {{- end -}}
      {{- if not $it.isLeftOut }}{{ include "<@ prefix @>.fitted" $it }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
Adds the `live` object, its `owner`, whether it `isOurs`, `isKept`, `isByHelm`, or `isApplied` by Helm 4 on the server,
and the fields that `others` than Helm manage.
*/}}
{{- define "<@ prefix @>.lookUp" -}}
{{- $metadata := .object.metadata -}}
{{- $live := and .isKnown (lookup .object.apiVersion .object.kind ($metadata.namespace | default .root.Release.Namespace) $metadata.name) | default dict -}}
{{- $marks := dig "metadata" "annotations" dict $live -}}
{{- $owner := list (get $marks "meta.helm.sh/release-namespace") (get $marks "meta.helm.sh/release-name") | compact -}}
{{- $release := list .root.Release.Namespace .root.Release.Name -}}
{{- $operations := list -}}
{{- $others := list -}}
{{- range dig "metadata" "managedFields" list $live -}}
  {{- if hasPrefix "helm" .manager }}{{ $operations = append $operations .operation }}{{ else if ne (toString .subresource) "status" }}{{ $others = append $others . }}{{ end -}}
{{- end -}}
{{- $isHelm4 := semverCompare ">=4.0.0-0" .root.Capabilities.HelmVersion.Version -}}
{{- $_ := merge . (dict "live" $live "marks" $marks "owner" $owner "others" (toJson $others) "isHelm4" $isHelm4
  "isOurs" (deepEqual $owner $release) "release" $release "isByHelm" (not (empty $operations))
  "isToBeKept" (hasKey ($metadata.annotations | default dict) "helm.sh/resource-policy")
  "isKept" (eq (get $marks "helm.sh/resource-policy") "keep") "isApplied" (and $isHelm4 (eq (join "" $operations) "Apply"))) -}}
{{- end }}

{{/*
The document that the steps have made. A hook has Helm's marks of ownership, so that a later revision can adopt it.
What has been kept stays so, since a rollback to a revision in which it was a hook would delete it. An uninstall
does not look for the policy within a List, and so deletes it as asked.
*/}}
{{- define "<@ prefix @>.fitted" -}}
{{- $isInList := and .mayHaveBeenHook .isKept .root.Release.IsUpgrade (not .isToBeKept) -}}
{{- $annotations := deepCopy .annotations -}}
{{- if or (and .hook (not .isCopy)) $isInList }}{{ $_ := set $annotations "helm.sh/resource-policy" "keep" }}{{ end -}}
{{- with .hook -}}
  {{- $_ := merge $annotations (dict "helm.sh/hook" . "helm.sh/hook-weight" "-1000" "helm.sh/hook-delete-policy" "hook-failed"
    "meta.helm.sh/release-name" (last $.release) "meta.helm.sh/release-namespace" (first $.release)) -}}
{{- end -}}
{{- $text := .text -}}
{{- if .isChanged }}{{ $text = include "<@ prefix @>.blockYaml" .object }}{{ end -}}
{{- if $annotations -}}
  {{- $metadata := merge (dict "annotations" $annotations) .object.metadata | dict "metadata" | include "<@ prefix @>.yaml" -}}
  {{- $text = regexReplaceAllLiteral `(?m)^"?metadata"?:.*(\n+ .*)*` $text $metadata -}}
{{- end -}}
{{- if $isInList }}{{ $text = print "apiVersion: v1\nkind: List\nitems:\n-" (nindent 2 $text) }}{{ end -}}
{{- print "\n---\n" $text -}}
{{- end }}
