{{/*
The object of the calling file with patches applied, or nothing if no patch is for it.
The argument is a list: the top-level context, then the object as KIND/NAME.
The file is rendered once more with .isUnpatched set, and then takes its `else` branch.
*/}}
{{- define "depot.applyPatches" -}}
{{- $root := first . -}}
{{- include "depot.restoreGroups" $root -}}
{{- with and (not $root.isUnpatched) (include "depot.patchesFor" .) -}}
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
      {{- if $file.object }}{{ include "depot.mergePatch" (dict "to" $file "patch" (dict "object" .) "keys" $keys) }}{{ end -}}
    {{- end -}}
    {{- with $file.object }}{{ print "\n---\n" (include "depot.blockYaml" .) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The patches for an object as a JSON list, those for its whole kind first. Gives nothing if there are none.
The argument is a list: the top-level context, then each KIND/NAME that the object goes by.
*/}}
{{- define "depot.patchesFor" -}}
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
Gives each emptied group of values its defaults back, once for all templates.
Helm deletes a group whose values are all commented out, and its defaults with it.
*/}}
{{- define "depot.restoreGroups" -}}
{{- if not (hasKey . "hasAllGroups") -}}
  {{- $_ := set . "hasAllGroups" true -}}
  {{- range $path, $defaults := print (include "depot.groupDefaults" .) "\n" | fromYaml -}}
    {{- $above := $.Values -}}
    {{- range splitList "/" $path | initial }}{{ $above = index $above . }}{{ end -}}
    {{- if kindIs "invalid" (index $above (base $path)) }}{{ $_ := set $above (base $path) $defaults }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The labels that an object gains: the standard ones, then global.commonLabels, then `extra`.
Those named in `own` are left out, since the object sets them itself.
*/}}
{{- define "depot.labels" -}}
{{- $labels := dict "app.kubernetes.io/instance" .root.Release.Name -}}
{{- $versions := dict "app.kubernetes.io/version" .root.Chart.AppVersion "helm.sh/chart" (print "depot-" .root.Chart.Version) -}}
{{- range $key, $text := $versions -}}
  {{- $_ := set $labels $key (regexReplaceAll "[^A-Za-z0-9._-]" $text "_" | trunc 63 | trimAll "._-") -}}
{{- end -}}
{{- $common := list $labels (.root.Values.global).commonLabels -}}
{{- $own := append (.own | default list) "app.kubernetes.io/managed-by" -}}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- with include "depot.strings" (dict "common" $common "extra" .extra "own" $own) }}
{{ . }}
{{- end -}}
{{- end }}

{{/*
The labels that a pod gains: global.commonLabels, then `extra`, then those of `selector`, less those named in `own`.
*/}}
{{- define "depot.podLabels" -}}
{{- include "depot.strings" (dict "common" (list (.root.Values.global).commonLabels .extra) "extra" .selector "own" .own) -}}
{{- end }}

{{/*
The annotations that an object gains: global.commonAnnotations, then `extra`, less those named in `own`.
*/}}
{{- define "depot.annotations" -}}
{{- include "depot.strings" (dict "common" (list (.root.Values.global).commonAnnotations) "extra" .extra "own" .own) -}}
{{- end }}

{{/*
The maps in the list `common`, then the map `extra`, merged into one map of strings, as YAML.
Nulls and the keys named in `own` are left out. Gives nothing if nothing is left.
*/}}
{{- define "depot.strings" -}}
{{- $merged := dict -}}
{{- range append (.common | default list) .extra -}}
  {{- range $key, $value := . -}}
    {{- if or (kindIs "invalid" $value) (has $key ($.own | default list)) -}}
      {{- $_ := unset $merged $key -}}
    {{- else -}}
      {{- $_ := set $merged $key (include "depot.text" $value) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $merged }}{{ include "depot.yaml" . }}{{ end -}}
{{- end }}

{{/*
A name by a `scheme`, in which {release}, {chart}, {name} and {fullname} are as in a chart from `helm create`.
{version} and {appVersion} are the chart's. The text before {cut} is cut so that the whole has at most 63 characters.
*/}}
{{- define "depot.scheme" -}}
{{- $release := .root.Release.Name -}}
{{- $name := .root.Values.nameOverride | default .root.Chart.Name -}}
{{- $fullname := .root.Values.fullnameOverride | default (contains $name $release | ternary $release (print $release "-" $name)) -}}
{{- $text := .scheme | replace "{release}" $release | replace "{chart}" .root.Chart.Name -}}
{{- $text = $text | replace "{version}" .root.Chart.Version | replace "{appVersion}" .root.Chart.AppVersion | replace "+" "_" -}}
{{- $text = $text | replace "{name}" (trunc 63 $name | trimSuffix "-") | replace "{fullname}" (trunc 63 $fullname | trimSuffix "-") -}}
{{- if contains "{cut}" $text -}}
  {{- $parts := splitList "{cut}" $text -}}
  {{- $room := sub 63 (len (last $parts)) | max 1 | int -}}
  {{- $text = print (first $parts | trunc $room | trimSuffix "-") (last $parts) -}}
{{- end -}}
{{- $text -}}
{{- end }}

{{/*
The reference of `image`, a map with registry, repository, tag and digest.
The digest of the default tag would override any other tag, so it is dropped along with that tag.
With neither a tag nor a digest, the defaults hold. A repository that starts with a host brings its own registry.
An image that `staysPut` has its registry in another setting, so no mirror applies.
*/}}
{{- define "depot.image" -}}
{{- $tag := include "depot.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- if not (or $tag $digest) }}{{ $tag = .defaultTag }}{{ $digest = and (not $tag) .defaultDigest }}{{ end -}}
{{- $registry := .image.registry | default "" -}}
{{- $repository := .image.repository -}}
{{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $repository -}}
{{- if and $host (ne $repository (.defaultRepository | default "")) }}{{ $registry = $host }}{{ $repository = trimPrefix $host $repository }}{{ end -}}
{{- $name := list (trimSuffix "/" $registry) $repository | compact | join "/" -}}
{{- if not .staysPut -}}
  {{- $mirrored := include "depot.inMirror" (dict "root" .root "reference" $name) -}}
  {{- with (.root.Values.global).imageRegistry }}{{ $name = print (trimSuffix "/" .) "/" $repository }}{{ end -}}
  {{- $name = $mirrored | default $name -}}
{{- end -}}
{{ $name }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
{{- end }}

{{/*
An image `reference` in the mirror that global.imageMirrors has for its registry, or nothing if there is none.
Docker Hub fills in library/ for its official images, and a mirror does not.
*/}}
{{- define "depot.inMirror" -}}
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
{{- define "depot.pullSecrets" -}}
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
{{- define "depot.env" -}}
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
        {{- $variable := dict "name" $name "value" (include "depot.text" $fields.value) -}}
        {{- with $fields.valueFrom }}{{ $variable = dict "name" $name "valueFrom" . }}{{ end -}}
        {{- $_ := set (set $entry "isGiven" true) "variable" (kindIs "invalid" $value | ternary dict $variable) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $state := dict "all" $all "separator" "" -}}
  {{- range $order -}}
    {{- if not (.first).isGiven }}{{ template "depot.envEntry" (dict "entry" . "state" $state) }}{{ end -}}
  {{- end -}}
{{- else if $own -}}
  {{- include "depot.yaml" $own -}}
{{- end -}}
{{- end }}

{{/*
One of those variables, after the ones that it uses as $(NAME). The chart's own keep their order among
themselves. This uses `template`, since Helm limits how deep `include` may go.
*/}}
{{- define "depot.envEntry" -}}
{{- $entry := .entry -}}
{{- $state := .state -}}
{{- if and $entry.variable (not $entry.isDone) -}}
  {{- $_ := set $entry "isDone" true -}}
  {{- range regexFindAll `\$\$|\$\([^)]+\)` (toString $entry.variable.value) -1 -}}
    {{- with index $state.all (trimPrefix "$(" . | trimSuffix ")") -}}
      {{- if or $entry.isGiven .isNew (lt .position $entry.position) -}}
        {{- template "depot.envEntry" (dict "entry" . "state" $state) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $state.separator }}{{ include "depot.yaml" (list $entry.variable) -}}
  {{- $_ := set $state "separator" "\n" -}}
{{- end -}}
{{- end }}

{{/*
The list of arguments `own` with the map `flags` laid over it, then `extra`, as YAML. A flag keeps its place
and its spelling, null removes it, and a list repeats it. A new one is appended, unless `isClosed` is set
or it is `elsewhere`. `ports` has the old port and the new for each flag that holds one.
What follows a `--` among the arguments is another program's.
*/}}
{{- define "depot.withFlags" -}}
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
        {{- $text := include "depot.text" . -}}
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
        {{- $result = append $result (print ($.dashes | default "--") $name "=" (include "depot.text" .)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $result = concat $result $others -}}
{{- end -}}
{{- with concat $result (.extra | default list) }}{{ include "depot.yaml" . }}{{ end -}}
{{- end }}

{{/*
The list `all` with the items of `last` moved to its end, as YAML. Each stands for the first item that equals
it, or else for the first with its flag, `mountPath` or `name`. The word after a lone flag goes with that flag.
*/}}
{{- define "depot.withLast" -}}
{{- $all := .all | default list -}}
{{- $staying := until (len $all) -}}
{{- $moved := list -}}
{{- $flag := dict -}}
{{- range $item := .last -}}
  {{- $name := regexFind "^-[^=]*" (toString $item) -}}
  {{- $equal := list -}}
  {{- $named := list -}}
  {{- range $at := $staying -}}
    {{- $other := index $all $at -}}
    {{- if and $flag (not $name) -}}
      {{- if and (eq $at $flag.next) (not (regexMatch "^--?[A-Za-z]" (toString $other))) }}{{ $equal = list $at }}{{ end -}}
    {{- else if eq (toJson $other) (toJson $item) -}}
      {{- $equal = append $equal $at -}}
    {{- else if and (kindIs "map" $item) (kindIs "map" $other) -}}
      {{- $key := hasKey $item "mountPath" | ternary "mountPath" "name" -}}
      {{- if and (hasKey $item $key) (eq (toJson (get $item $key)) (toJson (get $other $key))) }}{{ $named = append $named $at }}{{ end -}}
    {{- else if and $name (eq $name (regexFind "^-[^=]*" (toString $other))) -}}
      {{- $named = append $named $at -}}
    {{- end -}}
  {{- end -}}
  {{- $next := -1 -}}
  {{- with concat $equal $named -}}
    {{- $staying = without $staying (first .) -}}
    {{- $moved = append $moved (first .) -}}
    {{- $next = add1 (first .) -}}
  {{- end -}}
  {{- $flag = regexMatch "^-[^=]*$" (toString $item) | ternary (dict "next" $next) dict -}}
{{- end -}}
{{- $result := list -}}
{{- range concat $staying $moved }}{{ $result = append $result (index $all .) }}{{ end -}}
{{- with $result }}{{ include "depot.yaml" . }}{{ end -}}
{{- end }}

{{/*
The items of a list of lists, as YAML. Gives nothing if there are none.
*/}}
{{- define "depot.concat" -}}
{{- $items := list -}}
{{- range . }}{{ $items = concat $items (. | default list) }}{{ end -}}
{{- with $items }}{{ include "depot.yaml" . }}{{ end -}}
{{- end }}

{{/*
The entries of a map that are set, as YAML. Null and an empty map or list are not; zero and false are.
*/}}
{{- define "depot.setFields" -}}
{{- $fields := dict -}}
{{- range $name, $value := . -}}
  {{- if or $value (not (has (kindOf $value) (list "invalid" "map" "slice"))) }}{{ $_ := set $fields $name $value }}{{ end -}}
{{- end -}}
{{- with $fields }}{{ include "depot.yaml" . }}{{ end -}}
{{- end }}

{{/*
An update strategy. Helm merges a new type with the default rollingUpdate, which it may not have.
*/}}
{{- define "depot.strategy" -}}
{{- toYaml (has .type (list "Recreate" "OnDelete") | ternary (omit . "rollingUpdate") .) -}}
{{- end }}

{{/*
A security context: without fixed ids if `openshift`, and without a profile's file if its type has none.
*/}}
{{- define "depot.securityContext" -}}
{{- $context := deepCopy .context -}}
{{- if .openshift }}{{ $context = omit $context "runAsUser" "runAsGroup" "fsGroup" }}{{ end -}}
{{- range list $context.seccompProfile $context.appArmorProfile | compact -}}
  {{- if has .type (list "RuntimeDefault" "Unconfined") }}{{ $_ := unset . "localhostProfile" }}{{ end -}}
{{- end -}}
{{- include "depot.yaml" $context -}}
{{- end }}

{{/*
Merges the map `patch` into the map `to`. Null and {$patch: delete} remove, and {$patch: replace} starts anew.
The items of a list merge by the field that `keys` has for it. Any other list is replaced.
*/}}
{{- define "depot.mergePatch" -}}
{{- range $field, $new := omit .patch "$patch" -}}
  {{- $old := index $.to $field -}}
  {{- $directive := and (kindIs "map" $new) (index $new "$patch") | default "" | toString -}}
  {{- if not (has $directive (list "" "delete" "replace")) -}}
    {{- fail (printf "$patch may be delete or replace, and not %s" $directive) -}}
  {{- else if or (kindIs "invalid" $new) (eq $directive "delete") -}}
    {{- $_ := unset $.to $field -}}
  {{- else if kindIs "map" $new -}}
    {{- if or $directive (not (kindIs "map" $old)) }}{{ $_ := set $.to $field dict }}{{ end -}}
    {{- include "depot.mergePatch" (dict "to" (index $.to $field) "patch" $new "keys" $.keys) -}}
  {{- else if and (kindIs "slice" $new) $.keys -}}
    {{- include "depot.mergePatchList" (dict "to" $.to "field" $field "patch" $new "keys" $.keys) -}}
  {{- else -}}
    {{- $_ := set $.to $field $new -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/*
The same for the list in one `field` of `to`. New items come last, and a port with another protocol is a new one.
*/}}
{{- define "depot.mergePatchList" -}}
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
      {{- include "depot.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) -}}
    {{- end -}}
    {{- $result = concat $result (values $slot) -}}
  {{- end -}}
  {{- $slot := dict -}}
  {{- if not $isFound }}{{ include "depot.mergePatch" (dict "to" $slot "patch" (dict "item" $item) "keys" $.keys) }}{{ end -}}
  {{- $items = concat $result (values $slot) -}}
{{- end -}}
{{- $_ := set .to .field ($items | default list) -}}
{{- end }}

{{/*
A map as YAML in which text of several lines stays readable, unless Helm would damage it so.
A comment at the end keeps Helm from trimming the final newline of such a text.
*/}}
{{- define "depot.blockYaml" -}}
{{- $text := toYaml . -}}
{{- if ne (toJson (fromYaml (trim $text))) (toJson .) }}{{ $text = print $text "\n#" }}{{ end -}}
{{- if and (eq (toJson (fromYaml $text)) (toJson .)) (not (contains "<no value>" $text)) -}}
  {{- $text -}}
{{- else -}}
  {{- include "depot.yaml" . -}}
{{- end -}}
{{- end }}

{{/*
A string, number or boolean as text. toString would print a million as 1e+06.
*/}}
{{- define "depot.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end }}

{{/*
A map or list as YAML. Helm would damage some strings that toYaml prints (it trims final newlines
and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "depot.yaml" -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson .)) -}}
  {{- toYaml . -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := . -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "depot.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "depot.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
{{- end -}}
{{- end }}

{{/*
Any value on one line, as JSON. The few characters that JSON allows and YAML does not are escaped.
*/}}
{{- define "depot.json" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]` $json -1 -}}
  {{- $json = replace . (printf "%+q" . | trimAll `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}

{{- /* What each group of values is restored to if it is emptied. Values that start out empty are left out. */}}
{{- define "depot.groupDefaults" }}
global:
  imageRegistry: ""
crd:
  enabled: true
  keep: true
prometheus:
  enabled: false
metrics:
  enabled: true
  port: 8443
serviceAccounts: {}
serviceAccounts/controllerManager:
  create: true
  name: ""
manager:
  enabled: true
  replicas: 1
  args:
    - --leader-elect
manager/image:
  registry: ""
  repository: example.com/depot
  tag: v0.5.0
  digest: ""
  pullPolicy: ""
manager/ports:
  health: 8081
manager/podDisruptionBudget:
  enabled: false
  maxUnavailable: 1
manager/autoscaling:
  enabled: false
  minReplicas: 1
  maxReplicas: 3
  targetCPUUtilizationPercentage: 80
manager/networkPolicy:
  enabled: false
services: {}
services/controllerManagerMetricsService:
  type: ClusterIP
monitoring: {}
monitoring/serviceMonitor:
  enabled: true
{{- end }}
