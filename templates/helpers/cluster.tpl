{{/* The objects of the calling file, fitted to what the cluster has. Gives nothing without a cluster. Each argument besides `root`
names a step, which runs unless its `setting` is empty. A step reads the `object` and its `live` state. It may add `annotations`, make
it a `hook`, or say that it `isChanged` or `isLeftOut`. */}}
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

{{/* Text if Helm can ask a cluster, and nothing under `helm template` or Argo CD. Takes the top-level context. */}}
{{- define "<@ prefix @>.hasCluster" -}}
{{- if not (hasKey . "hasCluster") }}{{ $_ := set . "hasCluster" (lookup "v1" "ConfigMap" .Release.Namespace "") }}{{ end -}}
{{- if .hasCluster }}true{{ end -}}
{{- end }}

{{/* Adds the `live` object, its `owner`, whether it `isOurs`, `isKept`, `isByHelm`, or `isApplied` by Helm 4 on the server, and the
fields that `others` than Helm manage. */}}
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

{{/* The document that the steps have made.
<%- if has_hooks %> A hook has Helm's marks of ownership, so that a later revision can adopt it. What has been
kept stays so, since a rollback to a revision in which it was a hook would delete it. An uninstall does not look for the policy within
a List, and so deletes it as asked.
<%- endif %> */}}
{{- define "<@ prefix @>.fitted" -}}
{{- $annotations := deepCopy .annotations -}}
<%- if has_hooks %>
{{- $isInList := and .mayHaveBeenHook .isKept .root.Release.IsUpgrade (not .isToBeKept) -}}
{{- if or (and .hook (not .isCopy)) $isInList }}{{ $_ := set $annotations "helm.sh/resource-policy" "keep" }}{{ end -}}
{{- with .hook -}}
  {{- $_ := merge $annotations (dict "helm.sh/hook" . "helm.sh/hook-weight" "-1000" "helm.sh/hook-delete-policy" "hook-failed"
    "meta.helm.sh/release-name" (last $.release) "meta.helm.sh/release-namespace" (first $.release)) -}}
{{- end -}}
<%- endif %>
{{- $text := .text -}}
{{- if .isChanged }}{{ $text = include "<@ prefix @>.blockYaml" .object }}{{ end -}}
{{- if $annotations -}}
  {{- $metadata := merge (dict "annotations" $annotations) .object.metadata | dict "metadata" | include "<@ prefix @>.yaml" -}}
  {{- $text = regexReplaceAllLiteral `(?m)^"?metadata"?:.*(\n+ .*)*` $text $metadata -}}
{{- end -}}
<%- if has_hooks %>
{{- if $isInList }}{{ $text = print "apiVersion: v1\nkind: List\nitems:\n-" (nindent 2 $text) }}{{ end -}}
<%- endif %>
{{- print "\n---\n" $text -}}
{{- end }}

{{/* A CRD that an earlier version of the chart had in crds/ belongs to no release, so Helm would refuse it. It is left alone while
its versions are the same. Under Helm 3, a CRD tells its instances whether they are made as hooks. */}}
{{- define "<@ prefix @>.crd" -}}
{{- $_ := set . "mayHaveBeenHook" true -}}
{{- if and .isByHelm .isKept (not .owner) (eq (toJson .live.spec.versions) (toJson .object.spec.versions)) -}}
  {{- $_ := set . "isLeftOut" true -}}
{{- end -}}
{{- if not .isHelm4 }}{{ $_ := set .annotations "kustochart/is-new" (empty .live | toString) }}{{ end -}}
{{- end }}

{{/* Helm 4 applies a hook on the server, and never rolls it back or deletes it. A hook cannot be forced, so a CRD whose fields others
manage is none. A CRD from a later version of this chart stays as it is. */}}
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

{{/* Helm refuses an object whose kind the cluster lacks, so until then an instance of the CRD that `setting` names is a hook. Helm 3
would silently skip any change to it in the next step, which adopts it. */}}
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

{{/* Leaves an object alone that another installer has made. `kubectl replace` takes our own marks off, and Helm would then delete
what a revision leaves out. */}}
{{- define "<@ prefix @>.shared" -}}
{{- $isStripped := and .root.Release.IsUpgrade .isByHelm (not .isKept) (not .owner) (contains "kubectl-replace" .others) -}}
{{- if and .live (not .isOurs) (not $isStripped) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}

{{/* Leaves a cluster-wide object to the release that has it. */}}
{{- define "<@ prefix @>.sharedByReleases" -}}
{{- if and .owner (not .isOurs) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}

{{/* A Namespace that the chart cannot set has to have the labels that `setting` lists already. */}}
{{- define "<@ prefix @>.labelled" -}}
{{- $name := .object.metadata.name -}}
{{- $missing := list -}}
{{- range $key := and (not .isOurs) (or .live (and (not .isHelm4) (eq $name .root.Release.Namespace))) .setting | default list -}}
  {{- $wanted := dig "metadata" "labels" $key "" $.object -}}
  {{- if ne (dig "metadata" "labels" $key "(none)" $.live) $wanted }}{{ $missing = append $missing (print $key "=" $wanted) }}{{ end -}}
{{- end -}}
{{- with $missing -}}
  {{- fail (printf "the namespace %s needs labels that Helm cannot give it. To go on without, set <@ standard.required.key @>=false. Or run: %skubectl label namespace %s --overwrite %s"
    $name (empty $.live | ternary (print "kubectl create namespace " $name " && ") "") $name (join " " .)) -}}
{{- end -}}
{{- end }}

{{/* Helm 3 fails if a chart creates the namespace of its own release. */}}
{{- define "<@ prefix @>.releaseNamespace" -}}
{{- if and (not .isHelm4) (not .live) (eq .object.metadata.name .root.Release.Namespace) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}

{{/* A program fills the entries that `setting` lists. If they have to exist from the start, a hook makes the object once, and no
revision has it. If an earlier revision may have them, Helm would delete them, so they are carried along. */}}
{{- define "<@ prefix @>.filled" -}}
{{- $entries := merge dict (.object.data | default dict) (.object.stringData | default dict) -}}
{{- $isEmpty := values $entries | compact | empty -}}
{{- if and $entries $isEmpty (not .live) -}}
  {{- $_ := set . "hook" "pre-install,pre-upgrade" -}}
{{- else if and $isEmpty .isOurs .isKept (get .marks "helm.sh/hook") -}}
  {{- $_ := set . "isLeftOut" true -}}
{{- else -}}
  {{- range $key, $value := .live.data -}}
    {{- $isTheirs := and $.isApplied (contains (toJson (print "f:" $key)) $.others) -}}
    {{- $mayBeOmitted := and (not (hasKey $entries $key)) (or $isTheirs (not $value) (get $.marks "kustochart/filled")) -}}
    {{- if and (has $key $.setting) (not (get $entries $key)) (not $mayBeOmitted) -}}
      {{- $_ := set (set $.object "data" (set ($.object.data | default dict) $key $value)) "stringData" (omit ($.object.stringData | default dict) $key) -}}
      {{- if not $.object.stringData }}{{ $_ := unset $.object "stringData" }}{{ end -}}
      {{- $_ := set $ "isChanged" true -}}
    {{- end -}}
  {{- end -}}
  {{- if not .isChanged }}{{ $_ := set .annotations "kustochart/filled" "true" }}{{ end -}}
{{- end -}}
{{- end }}

{{/* An autoscaler has the count. Kubernetes would reset it to 1 if a revision dropped it, so it is carried along until that is safe.
Zero is how a person stops a workload, and stays. */}}
{{- define "<@ prefix @>.autoscaled" -}}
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
{{- define "<@ prefix @>.rolling" -}}
{{- $field := eq .object.kind "Deployment" | ternary "strategy" "updateStrategy" -}}
{{- $strategy := get .object.spec $field | default dict -}}
{{- if eq ($strategy.type | default "RollingUpdate") "RollingUpdate" -}}
  {{- $usual := eq $field "strategy" | ternary (dict "maxSurge" "25%" "maxUnavailable" "25%") (dict "partition" 0) -}}
  {{- if contains `"f:rollingUpdate"` .others }}{{ $usual = dig "spec" $field "rollingUpdate" $usual .live }}{{ end -}}
  {{- range $key, $value := $strategy.rollingUpdate }}{{ $_ := set $usual $key $value }}{{ end -}}
  {{- $_ := set (set . "isChanged" true).object.spec $field (dict "type" "RollingUpdate" "rollingUpdate" $usual) -}}
{{- end -}}
{{- end }}

{{/* A hook needs this object before Helm has made it. So a first copy is made before the hooks, and a second deletes that after them.
What holds data is made by a hook alone. */}}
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
