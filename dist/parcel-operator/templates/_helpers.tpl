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
*/}}
{{- define "parcel-operator.annotations" -}}
{{- include "parcel-operator.strings" (dict "common" (list (.root.Values.global).commonAnnotations) "extra" .extra "own" .own) -}}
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
A repository that starts with a host brings its own registry.
*/}}
{{- define "parcel-operator.image" -}}
{{- $tag := include "parcel-operator.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- $registry := .image.registry -}}
{{- $repository := .image.repository -}}
{{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $repository -}}
{{- if and $host (ne $repository (.defaultRepository | default "")) }}{{ $registry = $host }}{{ $repository = trimPrefix $host $repository }}{{ end -}}
{{- with (.root.Values.global).imageRegistry | default $registry }}{{ trimSuffix "/" . }}/{{ end -}}
{{ $repository }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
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
A container's variables. `own` is the YAML list that the chart sets, and `given` the map from the
values: each of those replaces its namesake in place, or is appended. Null removes one.
*/}}
{{- define "parcel-operator.env" -}}
{{- $given := .given | default dict -}}
{{- $own := .own | default "[]" | fromYamlArray -}}
{{- range keys $given | sortAlpha }}{{ $own = append $own (dict "name" .) }}{{ end -}}
{{- $variables := list -}}
{{- $done := dict -}}
{{- range $own -}}
  {{- $name := toString .name -}}
  {{- $value := index $given $name -}}
  {{- if not (hasKey $given $name) -}}
    {{- $variables = append $variables . -}}
  {{- else if not (or (hasKey $done $name) (kindIs "invalid" $value)) -}}
    {{- $_ := set $done $name true -}}
    {{- $fields := kindIs "map" $value | ternary $value (dict "value" $value) -}}
    {{- if $fields.valueFrom -}}
      {{- $variables = append $variables (dict "name" $name "valueFrom" $fields.valueFrom) -}}
    {{- else -}}
      {{- $variables = append $variables (dict "name" $name "value" (include "parcel-operator.text" $fields.value)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $variables }}{{ include "parcel-operator.yaml" . }}{{ end -}}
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
A probe. Helm merges a new handler with the `default` one, and a probe may have only one.
*/}}
{{- define "parcel-operator.probe" -}}
{{- $others := omit (pick .probe "exec" "grpc" "httpGet" "tcpSocket") .default | values | compact -}}
{{- include "parcel-operator.yaml" (empty $others | ternary .probe (omit .probe .default)) -}}
{{- end }}

{{/*
An update strategy. Helm merges a new type with the default rollingUpdate, which it may not have.
*/}}
{{- define "parcel-operator.strategy" -}}
{{- toYaml (has .type (list "Recreate" "OnDelete") | ternary (omit . "rollingUpdate") .) -}}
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
Puts the files of every certificate into .certificates, once for all templates. Those in the cluster
are kept if all are there and were made for the same names. If not, a new CA signs them all anew.
*/}}
{{- define "parcel-operator.generateCertificates" -}}
{{- if not (hasKey . "certificates") -}}
  {{- $wanted := include "parcel-operator.wantedCertificates" . | fromYaml -}}
  {{- $checksum := toJson $wanted | sha256sum -}}
  {{- $found := dict -}}
  {{- range $name, $one := $wanted -}}
    {{- $secret := lookup "v1" "Secret" $one.namespace $one.secretName -}}
    {{- if eq (dig "metadata" "annotations" "checksum/certificates" "" $secret) $checksum -}}
      {{- $_ := set $found $name (set $secret.data "checksum" $checksum) -}}
    {{- end -}}
  {{- end -}}
  {{- if ne (len $found) (len $wanted) -}}
    {{- $days := int .Values.certificates.validityDays -}}
    {{- $ca := genCA "parcel-operator-ca" $days -}}
    {{- range $name, $one := $wanted -}}
      {{- $hosts := $one.dnsNames | default (list $one.commonName | compact) -}}
      {{- $pair := $ca -}}
      {{- if not $one.isCA -}}
        {{- $pair = genSignedCert ($one.commonName | default $one.secretName) ($one.ipAddresses | default list) $hosts $days $ca -}}
      {{- end -}}
      {{- $files := dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) -}}
      {{- $_ := set $found $name (set $files "checksum" $checksum) -}}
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
A map or list as YAML. Helm would damage some strings that toYaml prints (it trims final newlines
and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "parcel-operator.yaml" -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson .)) -}}
  {{- toYaml . -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := . -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "parcel-operator.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "parcel-operator.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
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
  namespace: {{ .Release.Namespace | quote }}
  secretName: {{ .Values.certificates.servingCert.secretName | quote }}
  dnsNames:
    - "parcel-webhook-service.{{ .Release.Namespace }}.svc"
    - "parcel-webhook-service.{{ .Release.Namespace }}.svc.cluster.local"
{{- end }}
