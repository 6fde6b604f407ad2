{{- /* Calls each helper of the chart with each of its arguments. */}}
{{- $image := dict "registry" "a.example" "repository" "b.example/c" "tag" "2" "digest" "sha256:11" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "helpers-in-use" "limit" 20) }}
  labels:
    {{- include "canal.labels" (dict "root" $ "extra" (dict "a" 1 "b" 2) "own" (list "b")) | nindent 4 }}
data:
  sign: {{ include "canal.json" .Values.sign }}
  annotations: {{ include "canal.annotations" (dict "root" $ "extra" (dict "a" 1 "b" 2) "own" (list "b")) | quote }}
  podLabels: {{ include "canal.podLabels" (dict "root" $ "extra" (dict "a" 1 "b" 2) "own" (list "b")) | quote }}
  strings: {{ include "canal.strings" (dict "common" (list (dict "c" true)) "extra" (dict "a" 1 "b" 2) "own" (list "b")) | quote }}
  image: {{ include "canal.image" (dict "root" $ "image" $image "defaultRepository" "b.example/c" "defaultTag" "1" "defaultDigest" "sha256:11") | quote }}
  mirror: {{ include "canal.mirror" (dict "root" $ "reference" "a.example/b:1") | quote }}
  pullSecrets: {{ include "canal.pullSecrets" (dict "root" $ "own" (list "mine")) | quote }}
  env: {{ include "canal.env" (dict "given" (dict "LEVEL" nil "NEW" 1) "own" (include "canal.operator.env" $)) | quote }}
  concat: {{ include "canal.concat" (list (list "a") nil (list "b")) | quote }}
  probe: {{ include "canal.probe" (dict "probe" (dict "exec" (dict "a" 1) "grpc" (dict "b" 2)) "default" "exec") | quote }}
  strategy: {{ include "canal.strategy" (dict "type" "Recreate" "rollingUpdate" 1) | quote }}
  securityContext: {{ include "canal.securityContext" (dict "context" (dict "runAsUser" 1 "privileged" false) "openshift" true) | quote }}
  fill: {{ include "canal.fill" (dict "value" (list "a-b") "with" (dict "b" "c")) | quote }}
  text: {{ include "canal.text" 1000000.0 | quote }}
  yaml: {{ include "canal.yaml" (dict "a" "line\n") | quote }}
  wanted: {{ include "canal.wantedCertificates" $ | fromYaml | toJson | quote }}
  {{- if eq .Values.certificates.mode "existingSecret" }}
  certificate: {{ include "canal.certificate" (dict "root" $ "name" "serving" "file" "ca.crt") | quote }}
  {{- else if eq .Values.certificates.mode "generated" }}
  {{- include "canal.generateCertificates" $ }}
  generated: {{ keys .certificates.serving | sortAlpha | join " " | quote }}
  {{- end }}
