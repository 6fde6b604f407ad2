apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  annotations:
    {{- if eq .Values.certificates.mode "certManager" }}
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/parcel-serving-cert"
    {{- end }}
    {{- with include "parcel-operator.annotations" (dict "root" $ "own" (list "cert-manager.io/inject-ca-from")) }}
    {{- . | nindent 4 }}
    {{- end }}
  name: parcel-mutating
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
webhooks:
  - name: default.depots.parcel.example.com
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: parcel-webhook-service
        namespace: {{ .Release.Namespace | quote }}
        path: /default-depot
      {{- if ne .Values.certificates.mode "certManager" }}
      caBundle: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "ca.crt") }}
      {{- end }}
    {{- if not (kindIs "invalid" .Values.admissionWebhooks.mutating.failurePolicy) }}
    failurePolicy: {{ .Values.admissionWebhooks.mutating.failurePolicy | quote }}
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
    {{- if not (kindIs "invalid" .Values.admissionWebhooks.mutating.timeoutSeconds) }}
    timeoutSeconds: {{ .Values.admissionWebhooks.mutating.timeoutSeconds | int64 }}
    {{- end }}
    {{- with .Values.admissionWebhooks.mutating.namespaceSelector }}
    namespaceSelector:
      {{- include "parcel-operator.yaml" . | nindent 6 }}
    {{- end }}
