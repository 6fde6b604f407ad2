apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  annotations:
    {{- if eq .Values.certificates.mode "certManager" }}
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/parcel-serving-cert"
    {{- end }}
    {{- with include "parcel-operator.annotations" (dict "root" $ "own" (list "cert-manager.io/inject-ca-from")) }}
    {{- . | nindent 4 }}
    {{- end }}
  name: parcel-validating
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
webhooks:
  - name: validate.depots.parcel.example.com
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: parcel-webhook-service
        namespace: {{ .Release.Namespace | quote }}
        path: /validate-depot
      {{- if ne .Values.certificates.mode "certManager" }}
      caBundle: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "ca.crt") }}
      {{- end }}
    {{- if not (kindIs "invalid" .Values.admissionWebhooks.validating.failurePolicy) }}
    failurePolicy: {{ .Values.admissionWebhooks.validating.failurePolicy | quote }}
    {{- end }}
    {{- with include "parcel-operator.fill" (dict "value" .Values.admissionWebhooks.validating.namespaceSelector "with" (dict "{{ .Release.Namespace }}" .Release.Namespace)) | fromJson }}
    namespaceSelector:
      {{- include "parcel-operator.yaml" . | nindent 6 }}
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
    {{- if not (kindIs "invalid" .Values.admissionWebhooks.validating.timeoutSeconds) }}
    timeoutSeconds: {{ .Values.admissionWebhooks.validating.timeoutSeconds | int64 }}
    {{- end }}
