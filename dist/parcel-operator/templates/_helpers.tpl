{{/*
A CRD that an earlier version of the chart had in crds/ belongs to no release, so Helm would refuse it. It is left
alone while its versions are the same. Under Helm 3, a CRD tells its instances whether they are made as hooks.
*/}}
{{- define "parcel-operator.crd" -}}
{{- $_ := set . "mayHaveBeenHook" true -}}
{{- if and .isByHelm .isKept (not .owner) (eq (toJson .live.spec.versions) (toJson .object.spec.versions)) -}}
  {{- $_ := set . "isLeftOut" true -}}
{{- end -}}
{{- if not .isHelm4 }}{{ $_ := set .annotations "kustochart/is-new" (empty .live | toString) }}{{ end -}}
{{- end }}

{{/*
Helm 4 applies a hook on the server, and never rolls it back or deletes it. A hook cannot be forced, so a CRD whose
fields others manage is none. A CRD from a later version of this chart stays as it is.
*/}}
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

{{/*
Leaves a cluster-wide object to the release that has it.
*/}}
{{- define "parcel-operator.sharedByReleases" -}}
{{- if and .owner (not .isOurs) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}

{{/*
An autoscaler has the count. Kubernetes would reset it to 1 if a revision dropped it, so it is carried along until that
is safe. Zero is how a person stops a workload, and stays.
*/}}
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

{{/*
Spells out what Kubernetes would add to a rolling update. Helm then owns that, and can remove it for another strategy.
*/}}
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

{{/*
The objects of the calling file, fitted to what the cluster has. Gives nothing without a cluster.
Each argument besides `root` names a step, which runs unless its `setting` is empty. A step reads the `object` and its
`live` state. It may add `annotations`, make it a `hook`, or say that it `isChanged` or `isLeftOut`.
*/}}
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

{{/*
Adds the `live` object, its `owner`, whether it `isOurs`, `isKept`, `isByHelm`, or `isApplied` by Helm 4 on the server,
and the fields that `others` than Helm manage.
*/}}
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

{{/*
The document that the steps have made. A hook has Helm's marks of ownership, so that a later revision can adopt it.
What has been kept stays so, since a rollback to a revision in which it was a hook would delete it. An uninstall
does not look for the policy within a List, and so deletes it as asked.
*/}}
{{- define "parcel-operator.fitted" -}}
{{- $isInList := and .mayHaveBeenHook .isKept .root.Release.IsUpgrade (not .isToBeKept) -}}
{{- $annotations := deepCopy .annotations -}}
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

{{/*
Text if Helm can ask a cluster, and nothing under `helm template` or Argo CD. Takes the top-level context.
*/}}
{{- define "parcel-operator.hasCluster" -}}
{{- if not (hasKey . "hasCluster") }}{{ $_ := set . "hasCluster" (lookup "v1" "ConfigMap" .Release.Namespace "") }}{{ end -}}
{{- if .hasCluster }}true{{ end -}}
{{- end }}

{{/*
The object of the calling file with patches applied, or nothing if no patch is for it.
The argument is a list: the top-level context, then the object as KIND/NAME.
The file is rendered once more with .isUnpatched set, and then takes its `else` branch.
*/}}
{{- define "parcel-operator.applyPatches" -}}
{{- $root := first . -}}
{{- include "parcel-operator.restoreGroups" $root -}}
{{- with and (not $root.isUnpatched) (include "parcel-operator.patchesFor" .) -}}
  {{- $patches := . -}}
  {{- $_ := set $root "isUnpatched" true -}}
  {{- $text := include $root.Template.Name $root -}}
  {{- $_ := unset $root "isUnpatched" -}}
  {{- print "# Patched by patches." -}}
  {{- range splitList "\n---\n" $text -}}
    {{- $object := print . "\n" | fromYaml -}}
    {{- with and (not $object.kind) $object.Error }}{{ fail . }}{{ end -}}
    {{- $keys := dict "ports" (eq (toString $object.kind) "Service" | ternary "port" "containerPort") -}}
    {{- $keys = merge $keys (dict "volumeMounts" "mountPath" "volumeDevices" "devicePath" "hostAliases" "ip") -}}
    {{- $keys = merge $keys (dict "topologySpreadConstraints" "topologyKey" "ownerReferences" "uid") -}}
    {{- range list "containers" "initContainers" "env" "volumes" "imagePullSecrets" "secrets" "webhooks"
      "matchConditions" "resourceClaims" "schedulingGates" "variables" -}}
      {{- $_ := set $keys . "name" -}}
    {{- end -}}
    {{- $file := dict "object" $object -}}
    {{- range fromJsonArray $patches -}}
      {{- if $file.object }}{{ include "parcel-operator.mergePatch" (dict "to" $file "patch" (dict "object" .) "keys" $keys) }}{{ end -}}
    {{- end -}}
    {{- with $file.object }}{{ print "\n---\n" (include "parcel-operator.blockYaml" .) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The patches for an object as a JSON list, those for its whole kind first. Gives nothing if there are none.
The argument is a list: the top-level context, then each KIND/NAME that the object goes by.
*/}}
{{- define "parcel-operator.patchesFor" -}}
{{- $targets := rest . -}}
{{- with first . -}}
  {{- with $all := .Values.patches -}}
    {{- $patches := list -}}
    {{- range prepend $targets (regexReplaceAll "/.*" (first $targets) "/*") -}}
      {{- with index $all . }}{{ $patches = append $patches . }}{{ end -}}
    {{- end -}}
    {{- with $patches }}{{ toJson . }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
Fills in the defaults that values.yaml cannot give, once for all templates. Takes the top-level context.
files/generated-defaults.yaml has them, and says when each applies.
*/}}
{{- define "parcel-operator.restoreGroups" -}}
{{- if not (hasKey . "hasAllGroups") -}}
  {{- $_ := set . "hasAllGroups" true -}}
  {{- $groups := .Files.Get "files/generated-defaults.yaml" | fromYaml -}}
  {{- $hasBraces := contains "{{" (toJson .Values) -}}
  {{- range $path, $defaults := $groups -}}
    {{- $group := $.Values -}}
    {{- range splitList "/" $path | compact -}}
      {{- if kindIs "invalid" (index $group .) }}{{ $_ := set $group . ($defaults.withGroup | default dict) }}{{ end -}}
      {{- $group = index $group . -}}
    {{- end -}}
    {{- if and (not $group.tag) (eq (get ($.Values.imageDefaults | default dict) $path) (print $group.registry "/" $group.repository)) -}}
      {{- $_ := unset (set $group "registry" (dig "withGroup" "registry" "" $defaults)) "repository" -}}
    {{- end -}}
    {{- range $defaults.neverEmpty -}}
      {{- $given := pick $group . -}}
      {{- include "parcel-operator.prune" (list $given "") -}}
      {{- if not $given }}{{ $_ := unset $group . }}{{ end -}}
    {{- end -}}
    {{- range $key, $default := $defaults.ifNull -}}
      {{- if kindIs "invalid" (index $group $key) }}{{ $_ := set $group $key $default }}{{ end -}}
    {{- end -}}
    {{- $unset := $defaults.ifUnset | default dict -}}
    {{- range $key, $default := $unset -}}
      {{- if has (index $group $key) (list nil "") -}}
        {{- $_ := set $group $key $default -}}
      {{- else if and $.Release.IsUpgrade (not (hasKey $.Values "imageDefaults")) (ne (toJson (index $group $key)) (toJson $default)) -}}
        {{- fail (printf "--reuse-values has brought %s.%s along, which may be the old chart's default. Upgrade with --reset-then-reuse-values once." (trimPrefix "/" $path | replace "/" ".") $key) -}}
      {{- end -}}
    {{- end -}}
    {{- range $key, $value := and $hasBraces $group | default dict -}}
      {{- $at := print (trimSuffix "/" $path) "/" $key -}}
      {{- if not (or (hasKey $groups $at) (has $key ($defaults.asWritten | default list)) (deepEqual $value (get $unset $key))) -}}
        {{- include "parcel-operator.withReleaseNames" (dict "root" $ "group" $group "key" $key "at" $at "default" (get $unset $key)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
Replaces the placeholders for the release's name and namespace in one `key` of a `group`. Unlike tpl, this runs no code.
Other text that looks meant for Helm stays, and NOTES.txt gets to know where it is `at`.
*/}}
{{- define "parcel-operator.withReleaseNames" -}}
{{- $json := get .group .key | list | toJson -}}
{{- if contains "{{" $json -}}
  {{- $names := pick .root.Release "Name" "Namespace" -}}
  {{- with .root.Values.namespaceOverride }}{{ $_ := set $names "Namespace" . }}{{ end -}}
  {{- range $field, $name := $names -}}
    {{- $json = regexReplaceAllLiteral (printf `\{\{ *[.]Release[.]%s *\}\}` $field) $json $name -}}
  {{- end -}}
  {{- $_ := set .group .key (fromJsonArray $json | first) -}}
  {{- range regexFindAll `\{\{-? *(\$?[.](Values|Chart|Release|Capabilities)\b|include |tpl )[^}]*\}\}` $json -1 -}}
    {{- if not (contains . (toJson $.default)) -}}
      {{- $_ := set $.root "keptAsText" (set ($.root.keptAsText | default dict) (trimPrefix "/" $.at | replace "/" ".") .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The labels that an object gains: the standard ones, then global.commonLabels, then `extra`.
Those named in `own` are left out, since the object sets them itself.
*/}}
{{- define "parcel-operator.labels" -}}
{{- $labels := dict "app.kubernetes.io/instance" .root.Release.Name -}}
{{- $versions := dict "app.kubernetes.io/version" .root.Chart.AppVersion "helm.sh/chart" (print "parcel-operator-" .root.Chart.Version) -}}
{{- range $key, $text := $versions -}}
  {{- $_ := set $labels $key (regexReplaceAll "[^A-Za-z0-9._-]" $text "_" | trunc 63 | trimAll "._-") -}}
{{- end -}}
{{- $common := list $labels (.root.Values.global).commonLabels -}}
{{- $own := append (.own | default list) "app.kubernetes.io/managed-by" -}}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- with include "parcel-operator.strings" (dict "common" $common "extra" .extra "own" $own) }}
{{ . }}
{{- end -}}
{{- end }}

{{/*
The labels that a pod gains: global.commonLabels, then `extra`, then those of `selector`, less those named in `own`.
*/}}
{{- define "parcel-operator.podLabels" -}}
{{- include "parcel-operator.strings" (dict "common" (list (.root.Values.global).commonLabels .extra) "extra" .selector "own" .own) -}}
{{- end }}

{{/*
The annotations that an object gains: global.commonAnnotations, then `extra`, less those named in `own`.
The list `sync` has options for Argo CD, which join those of the installer.
*/}}
{{- define "parcel-operator.annotations" -}}
{{- $common := (.root.Values.global).commonAnnotations -}}
{{- $computed := dict -}}
{{- with .sync | default list | compact -}}
  {{- $key := "argocd.argoproj.io/sync-options" -}}
  {{- $given := get ($.extra | default dict) $key | default (get ($common | default dict) $key) -}}
  {{- $_ := set $computed $key (prepend . $given | compact | uniq | join ",") -}}
{{- end -}}
{{- include "parcel-operator.strings" (dict "common" (list $common .extra) "extra" $computed "own" .own) -}}
{{- end }}

{{/*
The maps in the list `common`, then the map `extra`, merged into one map of strings, as YAML.
Nulls and the keys named in `own` are left out. Gives nothing if nothing is left.
*/}}
{{- define "parcel-operator.strings" -}}
{{- $merged := dict -}}
{{- range append (.common | default list) .extra -}}
  {{- range $key, $value := . -}}
    {{- if or (kindIs "invalid" $value) (has $key ($.own | default list)) -}}
      {{- $_ := unset $merged $key -}}
    {{- else -}}
      {{- $_ := set $merged $key (include "parcel-operator.text" $value) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $merged }}{{ include "parcel-operator.yaml" . }}{{ end -}}
{{- end }}

{{/*
The reference of `image`, a map with registry, repository, tag and digest.
The digest of the default tag would override any other tag, so it is dropped along with that tag.
With neither a tag nor a digest, the defaults hold. A repository that starts with a host brings its own registry.
An image that `staysPut` has its registry in another setting, so no mirror applies.
*/}}
{{- define "parcel-operator.image" -}}
{{- $tag := include "parcel-operator.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- if not (or $tag $digest) }}{{ $tag = .defaultTag }}{{ $digest = and (not $tag) .defaultDigest }}{{ end -}}
{{- $registry := .image.registry | default "" -}}
{{- $repository := .image.repository -}}
{{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $repository -}}
{{- if and $host (ne $repository (.defaultRepository | default "")) }}{{ $registry = $host }}{{ $repository = trimPrefix $host $repository }}{{ end -}}
{{- $name := list (trimSuffix "/" $registry) $repository | compact | join "/" -}}
{{- if not .staysPut -}}
  {{- $mirrored := include "parcel-operator.inMirror" (dict "root" .root "reference" $name) -}}
  {{- with (.root.Values.global).imageRegistry }}{{ $name = print (trimSuffix "/" .) "/" $repository }}{{ end -}}
  {{- $name = $mirrored | default $name -}}
{{- end -}}
{{ $name }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
{{- end }}

{{/*
An image `reference` in the mirror that global.imageMirrors has for its registry, or nothing if there is none.
Docker Hub fills in library/ for its official images, and a mirror does not.
*/}}
{{- define "parcel-operator.inMirror" -}}
{{- with $mirrors := (.root.Values.global).imageMirrors -}}
  {{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $.reference -}}
  {{- $path := trimPrefix $host $.reference -}}
  {{- $isHub := regexMatch `^((index\.|registry-1\.)?docker\.io/)?$` $host -}}
  {{- with get $mirrors (trimSuffix "/" $host) | default (and $isHub (get $mirrors "docker.io")) -}}
    {{- trimSuffix "/" . }}/{{ if and $isHub $path (not (contains "/" $path)) }}library/{{ end }}{{ $path -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
global.imagePullSecrets as list items, less those named in `own`. Each is a name or {name: …}.
*/}}
{{- define "parcel-operator.pullSecrets" -}}
{{- $secrets := list -}}
{{- range (.root.Values.global).imagePullSecrets -}}
  {{- $secret := kindIs "map" . | ternary . (dict "name" .) -}}
  {{- if not (has $secret.name ($.own | default list)) }}{{ $secrets = append $secrets $secret }}{{ end -}}
{{- end -}}
{{- with uniq $secrets }}{{ toYaml . }}{{ end -}}
{{- end }}

{{/*
A container's variables. `own` is the YAML list that the chart sets. Each of `given` replaces its namesake
in place, or is appended, and null removes one. Those of `common` are added if neither has their names.
Both are maps by name, or lists as in a pod. Nothing here grows a list, which would take quadratic time.
*/}}
{{- define "parcel-operator.env" -}}
{{- $own := print (.own | default "[]") "\n" | fromYamlArray -}}
{{- if or .given .common -}}
  {{- $all := dict -}}
  {{- $order := dict -}}
  {{- range $position, $variable := $own -}}
    {{- $entry := dict "variable" $variable "position" $position -}}
    {{- $_ := set $order (printf "%09d" $position) $entry -}}
    {{- $first := index $all (toString $variable.name) -}}
    {{- if $first -}}
      {{- $_ := set $entry "first" $first -}}
    {{- else -}}
      {{- $_ := set $all (toString $variable.name) $entry -}}
    {{- end -}}
  {{- end -}}
  {{- range $layer, $variables := list .common .given -}}
    {{- range $name, $value := has (kindOf $variables) (list "map" "slice") | ternary $variables list -}}
      {{- if kindIs "slice" $variables }}{{ $name = required "each variable in a list needs its name" $value.name }}{{ end -}}
      {{- $name = toString $name -}}
      {{- if not (hasKey $all $name) -}}
        {{- $_ := set $all $name (dict "isNew" true "position" (len $order)) -}}
        {{- $_ := set $order (printf "%09d" (len $order)) (index $all $name) -}}
      {{- end -}}
      {{- $entry := index $all $name -}}
      {{- if or $layer $entry.isNew -}}
        {{- $fields := kindIs "map" $value | ternary $value (dict "value" $value) -}}
        {{- $variable := dict "name" $name "value" (include "parcel-operator.text" $fields.value) -}}
        {{- with $fields.valueFrom }}{{ $variable = dict "name" $name "valueFrom" . }}{{ end -}}
        {{- $_ := set (set $entry "isGiven" true) "variable" (kindIs "invalid" $value | ternary dict $variable) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $state := dict "all" $all "separator" "" -}}
  {{- range $order -}}
    {{- if not (.first).isGiven }}{{ template "parcel-operator.envEntry" (dict "entry" . "state" $state) }}{{ end -}}
  {{- end -}}
{{- else if $own -}}
  {{- include "parcel-operator.yaml" $own -}}
{{- end -}}
{{- end }}

{{/*
One of those variables, after the ones that it uses as $(NAME). The chart's own keep their order among
themselves. This uses `template`, since Helm limits how deep `include` may go.
*/}}
{{- define "parcel-operator.envEntry" -}}
{{- $entry := .entry -}}
{{- $state := .state -}}
{{- if and $entry.variable (not $entry.isDone) -}}
  {{- $_ := set $entry "isDone" true -}}
  {{- range regexFindAll `\$\$|\$\([^)]+\)` (toString $entry.variable.value) -1 -}}
    {{- with index $state.all (trimPrefix "$(" . | trimSuffix ")") -}}
      {{- if or $entry.isGiven .isNew (lt .position $entry.position) -}}
        {{- template "parcel-operator.envEntry" (dict "entry" . "state" $state) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $state.separator }}{{ include "parcel-operator.yaml" (list $entry.variable) -}}
  {{- $_ := set $state "separator" "\n" -}}
{{- end -}}
{{- end }}

{{/*
The list of arguments `own` with the map `flags` laid over it, then `extra`, as YAML. A flag keeps its place
and its spelling, null removes it, and a list repeats it. A new one is appended, unless `isClosed` is set
or it is `elsewhere`. `ports` has the old port and the new for each flag that holds one.
What follows a `--` among the arguments is another program's.
*/}}
{{- define "parcel-operator.withFlags" -}}
{{- $words := .own | default list -}}
{{- $ports := .ports | default dict -}}
{{- $flags := dict -}}
{{- range $name, $value := .flags }}{{ $_ := set $flags (regexReplaceAll "^-+" $name "") $value }}{{ end -}}
{{- $result := $words -}}
{{- if or $flags $ports -}}
  {{- $result = list -}}
  {{- $seen := list -}}
  {{- $hasNext := false -}}
  {{- $others := list -}}
  {{- range $at, $word := $words -}}
    {{- $flag := regexFind "^--?[A-Za-z][^= ]*(=|$)" (toString $word) | trimSuffix "=" -}}
    {{- $name := trimPrefix "-" $flag | trimPrefix "-" -}}
    {{- if or $others (and $at (not $.isClosed) (eq (toString $word) "--")) -}}
      {{- $others = append $others $word -}}
    {{- else if $hasNext -}}
      {{- $hasNext = false -}}
    {{- else if and $flag (or (hasKey $flags $name) (hasKey $ports $name)) -}}
      {{- $new := index $flags $name -}}
      {{- $next := index (append $words "--") (add1 $at) | toString -}}
      {{- /* The word after a lone flag is its value, unless the flag is a switch. */ -}}
      {{- $soundsLikeOne := regexMatch "^(d|debug|verbose|quiet|dry-run|leader-elect|(enable|disable|no)-.*)$" $name -}}
      {{- $isSwitch := or (kindIs "bool" $new) (and (kindIs "invalid" $new) $soundsLikeOne) -}}
      {{- $takesIt := or (not $isSwitch) (has $next (list "true" "false")) -}}
      {{- $hasNext = and (eq $flag $word) $takesIt (not (regexMatch "^(--?[A-Za-z]|--$)" $next)) -}}
      {{- if not (hasKey $flags $name) -}}
        {{- $port := index $ports $name -}}
        {{- $old := $hasNext | ternary $next (trimPrefix (print $flag "=") $word) -}}
        {{- $new = regexReplaceAll (printf "(^|:)%d($|/)" (first $port)) $old (printf "${1}%d${2}" (last $port | int64)) -}}
      {{- else if has $name $seen -}}
        {{- $new = list -}}
      {{- end -}}
      {{- $seen = append $seen $name -}}
      {{- range without (kindIs "slice" $new | ternary $new (list $new)) nil -}}
        {{- $text := include "parcel-operator.text" . -}}
        {{- if $hasNext -}}
          {{- $result = concat $result (list $flag $text) -}}
        {{- else -}}
          {{- $result = append $result (and (eq $flag $word) (eq $text "true") | ternary $flag (print $flag "=" $text)) -}}
        {{- end -}}
      {{- end -}}
    {{- else -}}
      {{- $result = append $result $word -}}
    {{- end -}}
  {{- end -}}
  {{- range $name, $new := $flags -}}
    {{- if not (or $.isClosed (has $name $seen) (has $name ($.elsewhere | default list))) -}}
      {{- range without (kindIs "slice" $new | ternary $new (list $new)) nil -}}
        {{- $result = append $result (print ($.dashes | default "--") $name "=" (include "parcel-operator.text" .)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $result = concat $result $others -}}
{{- end -}}
{{- with concat $result (.extra | default list) }}{{ include "parcel-operator.yaml" . }}{{ end -}}
{{- end }}

{{/*
The items of a list of lists, as YAML. Gives nothing if there are none.
*/}}
{{- define "parcel-operator.concat" -}}
{{- $items := list -}}
{{- range . }}{{ $items = concat $items (. | default list) }}{{ end -}}
{{- with $items }}{{ include "parcel-operator.yaml" . }}{{ end -}}
{{- end }}

{{/*
The entries of a map that are set, as YAML. Null and an empty map or list are not; zero and false are.
*/}}
{{- define "parcel-operator.setFields" -}}
{{- $fields := dict -}}
{{- range $name, $value := . -}}
  {{- if or $value (not (has (kindOf $value) (list "invalid" "map" "slice"))) }}{{ $_ := set $fields $name $value }}{{ end -}}
{{- end -}}
{{- with $fields }}{{ include "parcel-operator.yaml" . }}{{ end -}}
{{- end }}

{{/*
A probe. Helm merges a new handler with the `default` one, and a probe may have only one.
`port` has the port of the default handler, and the one that this has moved to.
*/}}
{{- define "parcel-operator.probe" -}}
{{- $others := omit (pick .probe "exec" "grpc" "httpGet" "tcpSocket") .default | values | compact -}}
{{- $probe := empty $others | ternary .probe (omit .probe .default) | deepCopy -}}
{{- range and .port (pick $probe "grpc" "httpGet" "tcpSocket" | values | compact) -}}
  {{- if eq (toJson .port) (toJson (first $.port)) }}{{ $_ := set . "port" (last $.port) }}{{ end -}}
{{- end -}}
{{- with and .port ($probe.exec).command -}}
  {{- $old := printf `(localhost|127\.0\.0\.1|\[::1\]):%d\b` (first $.port) -}}
  {{- $_ := set $probe.exec "command" (printf "${1}:%d" (last $.port | int64) | regexReplaceAll $old (toJson .) | fromJsonArray) -}}
{{- end -}}
{{- include "parcel-operator.yaml" $probe -}}
{{- end }}

{{/*
An update strategy. Helm merges a new type with the default rollingUpdate, which it may not have.
*/}}
{{- define "parcel-operator.strategy" -}}
{{- include "parcel-operator.yaml" (has .type (list "Recreate" "OnDelete") | ternary (omit . "rollingUpdate") .) -}}
{{- end }}

{{/*
Spread `constraints` as YAML. One without a labelSelector gets `selector`, which selects the workload's own pods.
*/}}
{{- define "parcel-operator.spread" -}}
{{- $constraints := deepCopy .constraints -}}
{{- range $constraints -}}
  {{- if kindIs "invalid" .labelSelector }}{{ $_ := set . "labelSelector" $.selector }}{{ end -}}
{{- end -}}
{{- include "parcel-operator.yaml" $constraints -}}
{{- end }}

{{/*
A security context: without fixed ids if `openshift`, and without a profile's file if its type has none.
*/}}
{{- define "parcel-operator.securityContext" -}}
{{- $context := deepCopy .context -}}
{{- if .openshift }}{{ $context = omit $context "runAsUser" "runAsGroup" "fsGroup" }}{{ end -}}
{{- range list $context.seccompProfile $context.appArmorProfile | compact -}}
  {{- if has .type (list "RuntimeDefault" "Unconfined") }}{{ $_ := unset . "localhostProfile" }}{{ end -}}
{{- end -}}
{{- include "parcel-operator.yaml" $context -}}
{{- end }}

{{/*
Merges the map `patch` into the map `to`. Null and {$patch: delete} remove, and {$patch: replace} starts anew.
The items of a list merge by the field that `keys` has for it. Any other list is replaced.
*/}}
{{- define "parcel-operator.mergePatch" -}}
{{- range $field, $new := omit .patch "$patch" -}}
  {{- $old := index $.to $field -}}
  {{- $directive := and (kindIs "map" $new) (index $new "$patch") | default "" | toString -}}
  {{- if not (has $directive (list "" "delete" "replace")) -}}
    {{- fail (printf "$patch may be delete or replace, and not %s" $directive) -}}
  {{- else if or (kindIs "invalid" $new) (eq $directive "delete") -}}
    {{- $_ := unset $.to $field -}}
  {{- else if kindIs "map" $new -}}
    {{- if or $directive (not (kindIs "map" $old)) }}{{ $_ := set $.to $field dict }}{{ end -}}
    {{- include "parcel-operator.mergePatch" (dict "to" (index $.to $field) "patch" $new "keys" $.keys) -}}
  {{- else if and (kindIs "slice" $new) $.keys -}}
    {{- include "parcel-operator.mergePatchList" (dict "to" $.to "field" $field "patch" $new "keys" $.keys) -}}
  {{- else -}}
    {{- $_ := set $.to $field $new -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The same for the list in one `field` of `to`. New items come last, and a port with another protocol is a new one.
*/}}
{{- define "parcel-operator.mergePatchList" -}}
{{- $key := get .keys .field -}}
{{- $restart := dict "$patch" "replace" -}}
{{- $items := index .to .field | default list -}}
{{- $isMerged := and $key .patch (kindIs "slice" $items) (not (has $restart .patch)) -}}
{{- if $isMerged -}}
  {{- range $items }}{{ $isMerged = and $isMerged (kindIs "map" .) (hasKey . $key) }}{{ end -}}
{{- end -}}
{{- if not $isMerged }}{{ $items = list }}{{ end -}}
{{- $isMerged = and $isMerged $items -}}
{{- range $item := without .patch $restart -}}
  {{- $isMap := kindIs "map" $item -}}
  {{- $by := and $isMap (hasKey $item $key) | ternary $key "name" -}}
  {{- if and $isMerged (not (and $isMap (hasKey $item $by))) -}}
    {{- fail (printf "each item of a patch to %s needs its %s" $.field $key) -}}
  {{- else if and $isMap (hasKey $item "$patch") (not $key) -}}
    {{- fail (printf "a patch replaces the whole of %s, so list the items to keep" $.field) -}}
  {{- end -}}
  {{- $result := list -}}
  {{- $isFound := false -}}
  {{- range $items -}}
    {{- $slot := dict "item" . -}}
    {{- if and $isMerged (eq (toJson (index . $by)) (toJson (index $item $by)))
      (or (eq $by "name") (not $item.protocol) (eq $item.protocol (.protocol | default "TCP"))) -}}
      {{- $isFound = true -}}
      {{- include "parcel-operator.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) -}}
    {{- end -}}
    {{- $result = concat $result (values $slot) -}}
  {{- end -}}
  {{- $slot := dict -}}
  {{- if not $isFound }}{{ include "parcel-operator.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) }}{{ end -}}
  {{- $items = concat $result (values $slot) -}}
{{- end -}}
{{- $_ := set .to .field ($items | default list) -}}
{{- end }}

{{/*
A map as YAML in which text of several lines stays readable, unless Helm would damage it so.
A comment at the end keeps Helm from trimming the final newline of such a text.
*/}}
{{- define "parcel-operator.blockYaml" -}}
{{- $text := toYaml . -}}
{{- if ne (toJson (fromYaml (trim $text))) (toJson .) }}{{ $text = print $text "\n#" }}{{ end -}}
{{- if and (eq (toJson (fromYaml $text)) (toJson .)) (not (contains "<no value>" $text)) -}}
  {{- $text -}}
{{- else -}}
  {{- include "parcel-operator.yaml" . -}}
{{- end -}}
{{- end }}

{{/*
One `file` (ca.crt, tls.crt or tls.key) of the certificate with the key `name`, in base64.
*/}}
{{- define "parcel-operator.certificate" -}}
{{- $all := dict -}}
{{- $_ := set $all "servingCert" (dict "caBundle" ((.root.Values.certificates).servingCert).caBundle "caKey" "certificates.servingCert.caBundle" "secretKey" "certificates.servingCert.secretName") -}}
{{- $values := index $all .name -}}
{{- if eq (.root.Values.certificates).mode "generated" -}}
  {{- include "parcel-operator.generateCertificates" .root -}}
  {{- dig .name .file "" .root.certificates -}}
{{- else if $values.caBundle -}}
  {{- b64enc $values.caBundle -}}
{{- else -}}
  {{- $wanted := index (include "parcel-operator.wantedCertificates" .root | fromYaml) .name | default dict -}}
  {{- $secret := lookup "v1" "Secret" ($wanted.namespace | default .root.Release.Namespace) ($wanted.secretName | default "-") -}}
  {{- if dig "metadata" "annotations" "checksum/certificates" "" $secret -}}
    {{- fail (printf "this upgrade would delete the generated Secret %s: set %s to a Secret of your own" $wanted.secretName $values.secretKey) -}}
  {{- end -}}
  {{- $message := printf "no CA: set %s, or create the Secret %s with a ca.crt before you install" $values.caKey $wanted.secretName -}}
  {{- dig "data" "ca.crt" "" $secret | required $message -}}
{{- end -}}
{{- end }}

{{/*
Puts the files of every certificate into .certificates, once for all templates. Those in the cluster are kept if all
are there, were made for the same names, and have a third of their time or half a year left. If not, a new CA signs
them all anew, and the old one stays trusted while the pods restart. A template cannot read a certificate's dates,
so its Secret notes when it expires.
*/}}
{{- define "parcel-operator.generateCertificates" -}}
{{- if not (hasKey . "certificates") -}}
  {{- $wanted := include "parcel-operator.wantedCertificates" . | fromYaml -}}
  {{- $checksum := toJson $wanted | sha256sum -}}
  {{- $days := int .Values.certificates.validityDays -}}
  {{- $found := dict -}}
  {{- $oldCA := "" -}}
  {{- range $name, $one := $wanted -}}
    {{- with $secret := lookup "v1" "Secret" $one.namespace $one.secretName -}}
      {{- $made := toDate "2006-01-02T15:04:05Z07:00" .metadata.creationTimestamp | unixEpoch -}}
      {{- $expiry := dig "metadata" "annotations" "kustochart/expiry" (add $made (mul $days 86400)) . | toString -}}
      {{- $madeFor := dig "metadata" "annotations" "checksum/certificates" "" . -}}
      {{- if $madeFor }}{{ $oldCA = dig "data" "ca.crt" "" . | b64dec | regexFind `(?s)^.*?-END CERTIFICATE-+\n` }}{{ end -}}
      {{- if and (eq $madeFor $checksum) (gt (sub $expiry (now | unixEpoch)) (min (mul $days 28800) (mul 180 86400))) -}}
        {{- $_ := set $found $name (merge (dict "checksum" $checksum "expiry" $expiry) .data) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if ne (len $found) (len $wanted) -}}
    {{- $ca := genCA "parcel-operator-ca" $days -}}
    {{- $expiry := add (now | unixEpoch) (mul $days 86400) | toString -}}
    {{- range $name, $one := $wanted -}}
      {{- $hosts := $one.dnsNames | default (list $one.commonName | compact) -}}
      {{- $pair := $ca -}}
      {{- if not $one.isCA -}}
        {{- $pair = genSignedCert ($one.commonName | default $one.secretName) ($one.ipAddresses | default list) $hosts $days $ca -}}
      {{- end -}}
      {{- $files := dict "ca.crt" (print $ca.Cert $oldCA | b64enc) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) -}}
      {{- $_ := set $found $name (merge $files (dict "checksum" $checksum "expiry" $expiry)) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set . "certificates" $found -}}
{{- end -}}
{{- end }}

{{/*
`value` as JSON, with each key of `with` replaced by its text. Unlike tpl, this runs no code.
*/}}
{{- define "parcel-operator.fill" -}}
{{- $json := toJson .value -}}
{{- range $placeholder, $text := .with -}}
  {{- $json = replace $placeholder (toJson $text | trimPrefix `"` | trimSuffix `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}

{{/*
A string, number or boolean as text. toString would print a million as 1e+06.
*/}}
{{- define "parcel-operator.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end }}

{{/*
A map without its nulls, or a list, as YAML. Helm would damage some strings that toYaml prints (it trims final
newlines and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "parcel-operator.yaml" -}}
{{- $content := . -}}
{{- if and (kindIs "map" .) (contains `":null` (toJson .)) -}}
  {{- $content = deepCopy . -}}
  {{- include "parcel-operator.prune" (list $content nil) -}}
{{- end -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson $content)) -}}
  {{- toYaml $content -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := $content -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "parcel-operator.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "parcel-operator.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
{{- end -}}
{{- end }}

{{/*
Takes a map and a content, and removes each field with that content from the map and the maps within it.
*/}}
{{- define "parcel-operator.prune" -}}
{{- range $key, $value := first . -}}
  {{- if kindIs "map" $value -}}
    {{- include "parcel-operator.prune" (list $value (last $)) -}}
  {{- else if deepEqual $value (last $) -}}
    {{- $_ := unset (first $) $key -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
Any value on one line, as JSON. The few characters that JSON allows and YAML does not are escaped.
*/}}
{{- define "parcel-operator.json" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]` $json -1 -}}
  {{- $json = replace . (printf "%+q" . | trimAll `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}

{{- /* What each certificate has to be valid for, by its key under `certificates`. */}}
{{- define "parcel-operator.wantedCertificates" }}
servingCert:
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  secretName: {{ .Values.certificates.servingCert.secretName | quote }}
  dnsNames:
    - "parcel-webhook-service.{{ default .Release.Namespace .Values.namespaceOverride }}.svc"
    - "parcel-webhook-service.{{ default .Release.Namespace .Values.namespaceOverride }}.svc.{{ default "cluster.local"
      .Values.global.clusterDomain }}"
{{- end }}
