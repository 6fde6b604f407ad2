{{/* The objects of the calling file, fitted to what the cluster has. Gives nothing without a cluster. Each argument besides `root`
names a step, which runs unless its `setting` is empty. A step reads the `object` and its `live` state. It may add `annotations`, make
it a `hook`, or say that it `isChanged` or `isLeftOut`. */}}
{{- define "parcel-operator.onCluster" -}}
{{- $root := .root -}}
{{- if and (not $root.isPlain) (omit . "root" | values | compact) (include "parcel-operator.hasCluster" $root) -}}
  {{- $texts := include $root.Template.Name (set $root "isPlain" true) | splitList "\n---\n" -}}
  {{- $_ := unset $root "isPlain" -}}
  {{- print "# Fitted to the cluster." -}}
  {{- range $text := $texts -}}
    {{- $it := dict "root" $root "text" $text "object" (fromYaml $text) "annotations" dict -}}
    {{- with and (not $it.object.kind) $it.object.Error }}{{ fail . }}{{ end -}}
    {{- if $it.object.kind -}}
      {{- $isKnown := or (not $.instanceOf) ($root.Capabilities.APIVersions.Has (print $it.object.apiVersion "/" $it.object.kind)) -}}
      {{- include "parcel-operator.lookUp" (set $it "isKnown" $isKnown) -}}
      {{- range $step, $setting := omit $ "root" -}}
        {{- if $setting }}{{ include (print "parcel-operator." $step) (set $it "setting" $setting) }}{{ end -}}
      {{- end -}}
      {{- if not $it.isLeftOut }}{{ include "parcel-operator.fitted" $it }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* Text if Helm can ask a cluster, and nothing under `helm template` or Argo CD. Takes the top-level context. */}}
{{- define "parcel-operator.hasCluster" -}}
{{- if not (hasKey . "hasCluster") }}{{ $_ := set . "hasCluster" (lookup "v1" "ConfigMap" .Release.Namespace "") }}{{ end -}}
{{- if .hasCluster }}true{{ end -}}
{{- end }}

{{/* Adds the `live` object, its `owner`, whether it `isOurs`, `isKept`, `isByHelm`, or `isApplied` by Helm 4 on the server, and the
fields that `others` than Helm manage. */}}
{{- define "parcel-operator.lookUp" -}}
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

{{/* The document that the steps have made. A hook has Helm's marks of ownership, so that a later revision can adopt it. What has been
kept stays so, since a rollback to a revision in which it was a hook would delete it. An uninstall does not look for the policy within
a List, and so deletes it as asked. */}}
{{- define "parcel-operator.fitted" -}}
{{- $annotations := deepCopy .annotations -}}
{{- $isInList := and .mayHaveBeenHook .isKept .root.Release.IsUpgrade (not .isToBeKept) -}}
{{- if or (and .hook (not .isCopy)) $isInList }}{{ $_ := set $annotations "helm.sh/resource-policy" "keep" }}{{ end -}}
{{- with .hook -}}
  {{- $_ := merge $annotations (dict "helm.sh/hook" . "helm.sh/hook-weight" "-1000" "helm.sh/hook-delete-policy" "hook-failed"
    "meta.helm.sh/release-name" (last $.release) "meta.helm.sh/release-namespace" (first $.release)) -}}
{{- end -}}
{{- $text := .text -}}
{{- if .isChanged }}{{ $text = include "parcel-operator.blockYaml" .object }}{{ end -}}
{{- if $annotations -}}
  {{- $metadata := merge (dict "annotations" $annotations) .object.metadata | dict "metadata" | include "parcel-operator.yaml" -}}
  {{- $text = regexReplaceAllLiteral `(?m)^"?metadata"?:.*(\n+ .*)*` $text $metadata -}}
{{- end -}}
{{- if $isInList }}{{ $text = print "apiVersion: v1\nkind: List\nitems:\n-" (nindent 2 $text) }}{{ end -}}
{{- print "\n---\n" $text -}}
{{- end }}

{{/* A CRD that an earlier version of the chart had in crds/ belongs to no release, so Helm would refuse it. It is left alone while
its versions are the same. Under Helm 3, a CRD tells its instances whether they are made as hooks. */}}
{{- define "parcel-operator.crd" -}}
{{- $_ := set . "mayHaveBeenHook" true -}}
{{- if and .isByHelm .isKept (not .owner) (eq (toJson .live.spec.versions) (toJson .object.spec.versions)) -}}
  {{- $_ := set . "isLeftOut" true -}}
{{- end -}}
{{- if not .isHelm4 }}{{ $_ := set .annotations "kustochart/is-new" (empty .live | toString) }}{{ end -}}
{{- end }}

{{/* Helm 4 applies a hook on the server, and never rolls it back or deletes it. A hook cannot be forced, so a CRD whose fields others
manage is none. A CRD from a later version of this chart stays as it is. */}}
{{- define "parcel-operator.forwardOnly" -}}
{{- $claims := contains "caBundle" (toJson .object.spec.conversion) | ternary `"f:(group|versions|caBundle)"` `"f:(group|versions)"` -}}
{{- $isHelms := and .isApplied .isKept (or .isOurs (not .owner)) (not (regexMatch $claims .others)) -}}
{{- $isHook := and .isHelm4 .isToBeKept (or (not .live) $isHelms) -}}
{{- if $isHook }}{{ $_ := set (set . "hook" "pre-install,pre-upgrade") "isLeftOut" false }}{{ end -}}
{{- with dig "metadata" "labels" "helm.sh/chart" "" .live | trimPrefix "parcel-operator-" | regexFind `^\d+\.\d+\.\d+` -}}
  {{- if and $.isKept (or $isHook (not $.isOurs)) (semverCompare (print ">" (regexFind `\d+\.\d+\.\d+` $.root.Chart.Version)) .) -}}
    {{- $_ := set $ "isLeftOut" true -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* Leaves a cluster-wide object to the release that has it. */}}
{{- define "parcel-operator.sharedByReleases" -}}
{{- if and .owner (not .isOurs) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}

{{/* An autoscaler has the count. Kubernetes would reset it to 1 if a revision dropped it, so it is carried along until that is safe.
Zero is how a person stops a workload, and stays. */}}
{{- define "parcel-operator.autoscaled" -}}
{{- $count := dig "spec" "replicas" 1 .live | int -}}
{{- $isTheirs := and .isApplied (contains `"f:replicas"` .others) -}}
{{- if hasKey .object.spec "replicas" -}}
  {{- if and .live $count .object.spec.replicas }}{{ $_ := set (set . "isChanged" true).object.spec "replicas" $count }}{{ end -}}
{{- else if or (eq $count 1) $isTheirs (get .marks "kustochart/filled") -}}
  {{- $_ := set .annotations "kustochart/filled" "true" -}}
{{- else -}}
  {{- $_ := set (set . "isChanged" true).object.spec "replicas" $count -}}
{{- end -}}
{{- end }}

{{/* Spells out what Kubernetes would add to a rolling update. Helm then owns that, and can remove it for another strategy. */}}
{{- define "parcel-operator.rolling" -}}
{{- $field := eq .object.kind "Deployment" | ternary "strategy" "updateStrategy" -}}
{{- $strategy := get .object.spec $field | default dict -}}
{{- if eq ($strategy.type | default "RollingUpdate") "RollingUpdate" -}}
  {{- $usual := eq $field "strategy" | ternary (dict "maxSurge" "25%" "maxUnavailable" "25%") (dict "partition" 0) -}}
  {{- if contains `"f:rollingUpdate"` .others }}{{ $usual = dig "spec" $field "rollingUpdate" $usual .live }}{{ end -}}
  {{- range $key, $value := $strategy.rollingUpdate }}{{ $_ := set $usual $key $value }}{{ end -}}
  {{- $_ := set (set . "isChanged" true).object.spec $field (dict "type" "RollingUpdate" "rollingUpdate" $usual) -}}
{{- end -}}
{{- end }}
