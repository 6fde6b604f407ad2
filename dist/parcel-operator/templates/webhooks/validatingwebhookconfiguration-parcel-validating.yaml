{{- /* The object is the last branch. A helper may give it back with the installer's patches, and fitted to what the cluster has. */}}
{{- include "parcel-operator.restoreGroups" $ }}
{{- if $fitted := include "parcel-operator.onCluster" (dict "root" $ "sharedByReleases" .Values.rbac.namespaced) }}{{ $fitted }}
{{- else if $patched := include "parcel-operator.applyPatches" (list $ "ValidatingWebhookConfiguration/parcel-validating") }}{{ $patched }}
{{- else if and .Values.controllerManager.enabled .Values.admissionWebhooks.enabled }}
{{- $values := .Values.admissionWebhooks.validating }}
{{- $validate := index $values "webhooks" "validate.depots.parcel.example.com" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: parcel-validating
  annotations:
    {{- if eq .Values.certificates.mode "certManager" }}
    cert-manager.io/inject-ca-from: "{{ .Values.namespaceOverride | default .Release.Namespace }}/parcel-serving-cert"
    {{- end }}
    {{- with include "parcel-operator.annotations" (dict "root" $ "own" (list "cert-manager.io/inject-ca-from")) }}
    {{- . | nindent 4 }}
    {{- end }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
webhooks:
  {{- if $validate.enabled }}
  - name: validate.depots.parcel.example.com
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: parcel-webhook-service
        namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
        path: /validate-depot
      {{- if ne .Values.certificates.mode "certManager" }}
      caBundle: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "ca.crt") }}
      {{- end }}
    {{- if not (kindIs "invalid" $validate.failurePolicy) }}
    failurePolicy: {{ $validate.failurePolicy | quote }}
    {{- else if not (kindIs "invalid" $values.failurePolicy) }}
    failurePolicy: {{ $values.failurePolicy | quote }}
    {{- end }}
    {{- if not (kindIs "invalid" $validate.namespaceSelector) }}
    namespaceSelector:
      {{- include "parcel-operator.yaml" $validate.namespaceSelector | nindent 6 }}
    {{- else }}
    {{- with include "parcel-operator.fill" (dict "value" $values.namespaceSelector
        "with" (dict "{{ .Release.Namespace }}" (.Values.namespaceOverride
            | default .Release.Namespace))) | fromJson }}
    namespaceSelector:
      {{- include "parcel-operator.yaml" . | nindent 6 }}
    {{- end }}
    {{- end }}
    rules:
      - apiGroups:
          - parcel.example.com
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - depots
    sideEffects: None
    {{- if not (kindIs "invalid" $validate.timeoutSeconds) }}
    timeoutSeconds: {{ $validate.timeoutSeconds | int64 }}
    {{- else if not (kindIs "invalid" $values.timeoutSeconds) }}
    timeoutSeconds: {{ $values.timeoutSeconds | int64 }}
    {{- end }}
    {{- if not (kindIs "invalid" $validate.objectSelector) }}
    objectSelector:
      {{- include "parcel-operator.yaml" $validate.objectSelector | nindent 6 }}
    {{- end }}
  {{- end }}
{{- end }}
