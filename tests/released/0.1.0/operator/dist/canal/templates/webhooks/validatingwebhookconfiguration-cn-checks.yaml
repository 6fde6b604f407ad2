apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "checks") | quote }}
  annotations:
    {{- if eq .Values.certificates.mode "certManager" }}
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/{{ include "canal.name" (dict "root" $ "suffix" "serving") }}"
    {{- end }}
    {{- with include "canal.annotations" (dict "root" $ "own" (list "cert-manager.io/inject-ca-from")) }}
    {{- . | nindent 4 }}
    {{- end }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
webhooks:
  - name: locks.canal.example.com
    admissionReviewVersions:
      - v1
    sideEffects: None
    clientConfig:
      service:
        name: {{ include "canal.name" (dict "root" $ "suffix" "hooks" "limit" 63) | quote }}
        namespace: {{ .Release.Namespace | quote }}
      {{- if ne .Values.certificates.mode "certManager" }}
      caBundle: {{ include "canal.certificate" (dict "root" $ "name" "serving" "file" "ca.crt") }}
      {{- end }}
    {{- if not (kindIs "invalid" .Values.admissionWebhooks.validating.failurePolicy) }}
    failurePolicy: {{ .Values.admissionWebhooks.validating.failurePolicy | quote }}
    {{- end }}
    {{- if not (kindIs "invalid" .Values.admissionWebhooks.validating.timeoutSeconds) }}
    timeoutSeconds: {{ .Values.admissionWebhooks.validating.timeoutSeconds | int64 }}
    {{- end }}
    {{- with .Values.admissionWebhooks.validating.namespaceSelector }}
    namespaceSelector:
      {{- include "canal.yaml" . | nindent 6 }}
    {{- end }}
