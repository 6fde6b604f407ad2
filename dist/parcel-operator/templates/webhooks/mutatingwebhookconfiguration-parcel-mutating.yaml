{{- /* The object is the last branch. A helper may give it back with the installer's patches, and fitted to what the cluster has. */}}
{{- include "parcel-operator.restoreGroups" $ }}
{{- if $fitted := include "parcel-operator.onCluster" (dict "root" $ "sharedByReleases" .Values.rbac.namespaced) }}{{ $fitted }}
{{- else if $patched := include "parcel-operator.applyPatches" (list $ "MutatingWebhookConfiguration/parcel-mutating") }}{{ $patched }}
{{- else if and .Values.controllerManager.enabled .Values.admissionWebhooks.enabled }}
{{- $values := .Values.admissionWebhooks.mutating }}
{{- $default := index $values "webhooks" "default.depots.parcel.example.com" }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: parcel-mutating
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
  {{- if $default.enabled }}
  - name: default.depots.parcel.example.com
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: parcel-webhook-service
        namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
        path: /default-depot
      {{- if ne .Values.certificates.mode "certManager" }}
      caBundle: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "ca.crt") }}
      {{- end }}
    {{- if not (kindIs "invalid" $default.failurePolicy) }}
    failurePolicy: {{ $default.failurePolicy | quote }}
    {{- else if not (kindIs "invalid" $values.failurePolicy) }}
    failurePolicy: {{ $values.failurePolicy | quote }}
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
    {{- if not (kindIs "invalid" $default.timeoutSeconds) }}
    timeoutSeconds: {{ $default.timeoutSeconds | int64 }}
    {{- else if not (kindIs "invalid" $values.timeoutSeconds) }}
    timeoutSeconds: {{ $values.timeoutSeconds | int64 }}
    {{- end }}
    {{- if not (kindIs "invalid" $default.namespaceSelector) }}
    namespaceSelector:
      {{- include "parcel-operator.yaml" $default.namespaceSelector | nindent 6 }}
    {{- else }}
    {{- with $values.namespaceSelector }}
    namespaceSelector:
      {{- include "parcel-operator.yaml" . | nindent 6 }}
    {{- end }}
    {{- end }}
    {{- if not (kindIs "invalid" $default.objectSelector) }}
    objectSelector:
      {{- include "parcel-operator.yaml" $default.objectSelector | nindent 6 }}
    {{- end }}
  {{- end }}
{{- end }}
