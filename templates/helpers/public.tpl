{{/* The name of an object: the release's full name, then a suffix.
  root      the top-level context
  suffix    optional
  limit     optional; a longer name is cut, and ends in a hash so that it stays distinct */}}
{{- define "<@ prefix @>.name" -}}
{{- $chart := <@ standard.nameOverride.of_root @> | default .root.Chart.Name | lower | replace "_" "-" -}}
{{- $release := .root.Release.Name -}}
{{- /* Two aliases of this chart may both occur in the release's name, so each is always spelt out. */ -}}
{{- $isSaid := and (contains $chart $release) (or <@ standard.nameOverride.of_root @> (eq .root.Chart.Name "<@ name @>")) | empty | not -}}
{{- $start := <@ standard.fullnameOverride.of_root @> | default ($isSaid | ternary $release (print $release "-" $chart)) -}}
{{- /* A Service's name has no dots, and starts with a letter. */ -}}
{{- $start = regexReplaceAll "^([0-9])" (replace "." "-" $start) "r${1}" -}}
{{- $name := list $start .suffix | compact | join "-" -}}
{{- $limit := .limit | default 253 -}}
{{- if gt (len $name) $limit -}}
  {{- $name = print (trunc (sub $limit 9 | int) $name | trimAll "-.") "-" (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{/* The value of the label that tells these pods from those of other releases, and of other aliases of this chart within one release.
An alias whose nameOverride is the chart's own name counts as no alias. Takes the top-level context. */}}
{{- define "<@ prefix @>.instance" -}}
{{- if has "<@ name @>" (list .Chart.Name <@ standard.nameOverride.code @>) -}}
  {{- .Release.Name -}}
{{- else -}}
  {{- print .Release.Name "-" (sha256sum .Chart.Name | trunc 8) -}}
{{- end -}}
{{- end }}

{{/* The labels of an object: the standard ones, then <@ standard.commonLabels.key @>.
  root      the top-level context
  extra     optional; more labels, which win
  own       optional; the keys to leave out, since the object sets them itself */}}
{{- define "<@ prefix @>.labels" -}}
{{- $version := regexReplaceAll "[^A-Za-z0-9._-]" .root.Chart.AppVersion "_" | trunc 63 | trimAll "._-" -}}
{{- $chart := print "<@ name @>-" .root.Chart.Version | replace "+" "_" | trunc 63 | trimAll "._-" -}}
{{- $labels := dict "app.kubernetes.io/instance" .root.Release.Name "app.kubernetes.io/version" $version "helm.sh/chart" $chart -}}
{{- $own := append (.own | default list) "app.kubernetes.io/managed-by" -}}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- with include "<@ prefix @>.strings" (dict "common" (list $labels <@ standard.commonLabels.of_root @>) "extra" .extra "own" $own) }}
{{ . }}
{{- end -}}
{{- end }}

{{/* The labels of a pod: <@ standard.commonLabels.key @>. Gives nothing if there are none.
  root      the top-level context
  extra     optional; more labels, which win
  selector  optional; labels that win over all
  own       optional; the keys to leave out */}}
{{- define "<@ prefix @>.podLabels" -}}
{{- include "<@ prefix @>.strings" (dict "common" (list <@ standard.commonLabels.of_root @> .extra) "extra" .selector "own" .own) -}}
{{- end }}

{{/* The annotations of an object: <@ standard.commonAnnotations.key @>. Gives nothing if there are none.
  root      the top-level context
  extra     optional; more annotations, which win
  sync      optional; sync options for Argo CD, which join the installer's
  own       optional; the keys to leave out */}}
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

{{/* The reference of an image, in its mirror if there is one.
  root      the top-level context
  image     a map with registry, repository, tag and digest; a host in the repository wins
  staysPut  optional; true if no mirror applies
  defaultTag, defaultDigest, defaultRepository
            optional; what the chart came with. A tag of the installer's drops the default digest, which would override it */}}
{{- define "<@ prefix @>.image" -}}
{{- $tag := include "<@ prefix @>.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- if not (or $tag $digest) }}{{ $tag = .defaultTag }}{{ $digest = and (not $tag) .defaultDigest }}{{ end -}}
{{- $registry := .image.registry | default "" -}}
{{- $repository := .image.repository -}}
{{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $repository -}}
{{- if and $host (ne $repository (.defaultRepository | default "")) }}{{ $registry = $host }}{{ $repository = trimPrefix $host $repository }}{{ end -}}
{{- $name := list (trimSuffix "/" $registry) $repository | compact | join "/" -}}
{{- if not .staysPut -}}
  {{- $mirrored := include "<@ prefix @>.inMirror" (dict "root" .root "reference" $name) -}}
  {{- with <@ standard.imageRegistry.of_root @> }}{{ $name = print (trimSuffix "/" .) "/" $repository }}{{ end -}}
  {{- $name = $mirrored | default $name -}}
{{- end -}}
{{ $name }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
{{- end }}

{{/* A whole reference, moved to the mirror of its registry, or else to <@ standard.imageRegistry.key @>.
  root      the top-level context
  reference such as example.com/app:1.0 */}}
{{- define "<@ prefix @>.mirror" -}}
{{- $mirrored := include "<@ prefix @>.inMirror" . -}}
{{- if $mirrored -}}
  {{- $mirrored -}}
{{- else if <@ standard.imageRegistry.of_root @> -}}
  {{- trimSuffix "/" <@ standard.imageRegistry.of_root @> }}/{{ regexReplaceAll "^(localhost|[^/]*[.:][^/]*)/" .reference "" -}}
{{- else -}}
  {{- .reference -}}
{{- end -}}
{{- end }}

{{/* <@ standard.imagePullSecrets.key @> as list items. Gives nothing if there are none.
  root      the top-level context
  own       optional; the names to leave out */}}
{{- define "<@ prefix @>.pullSecrets" -}}
{{- $secrets := list -}}
{{- range <@ standard.imagePullSecrets.of_root @> -}}
  {{- $secret := kindIs "map" . | ternary . (dict "name" .) -}}
  {{- if not (has $secret.name ($.own | default list)) }}{{ $secrets = append $secrets $secret }}{{ end -}}
{{- end -}}
{{- with uniq $secrets }}{{ toYaml . }}{{ end -}}
{{- end }}
