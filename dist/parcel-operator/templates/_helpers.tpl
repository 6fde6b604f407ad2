{{/* The labels of an object: the standard ones, then global.commonLabels.
  root      the top-level context
  extra     optional; more labels, which win
  own       optional; the keys to leave out, since the object sets them itself */}}
{{- define "parcel-operator.labels" -}}
{{- $version := regexReplaceAll "[^A-Za-z0-9._-]" .root.Chart.AppVersion "_" | trunc 63 | trimAll "._-" -}}
{{- $chart := print "parcel-operator-" .root.Chart.Version | replace "+" "_" | trunc 63 | trimAll "._-" -}}
{{- $labels := dict "app.kubernetes.io/instance" .root.Release.Name "app.kubernetes.io/version" $version "helm.sh/chart" $chart -}}
{{- $own := append (.own | default list) "app.kubernetes.io/managed-by" -}}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- with include "parcel-operator.strings" (dict "common" (list $labels (.root.Values.global).commonLabels) "extra" .extra "own" $own) }}
{{ . }}
{{- end -}}
{{- end }}

{{/* The labels of a pod: global.commonLabels. Gives nothing if there are none.
  root      the top-level context
  extra     optional; more labels, which win
  selector  optional; labels that win over all
  own       optional; the keys to leave out */}}
{{- define "parcel-operator.podLabels" -}}
{{- include "parcel-operator.strings" (dict "common" (list (.root.Values.global).commonLabels .extra) "extra" .selector "own" .own) -}}
{{- end }}

{{/* The annotations of an object: global.commonAnnotations. Gives nothing if there are none.
  root      the top-level context
  extra     optional; more annotations, which win
  sync      optional; sync options for Argo CD, which join the installer's
  own       optional; the keys to leave out */}}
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

{{/* The reference of an image, in its mirror if there is one.
  root      the top-level context
  image     a map with registry, repository, tag and digest; a host in the repository wins
  staysPut  optional; true if no mirror applies
  defaultTag, defaultDigest, defaultRepository
            optional; what the chart came with. A tag of the installer's drops the default digest, which would override it */}}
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

{{/* global.imagePullSecrets as list items. Gives nothing if there are none.
  root      the top-level context
  own       optional; the names to leave out */}}
{{- define "parcel-operator.pullSecrets" -}}
{{- $secrets := list -}}
{{- range (.root.Values.global).imagePullSecrets -}}
  {{- $secret := kindIs "map" . | ternary . (dict "name" .) -}}
  {{- if not (has $secret.name ($.own | default list)) }}{{ $secrets = append $secrets $secret }}{{ end -}}
{{- end -}}
{{- with uniq $secrets }}{{ toYaml . }}{{ end -}}
{{- end }}
