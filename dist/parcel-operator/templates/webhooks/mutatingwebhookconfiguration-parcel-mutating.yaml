apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  annotations:
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/parcel-serving-cert"
  name: parcel-mutating
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
webhooks:
  - name: default.depots.parcel.example.com
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: parcel-webhook-service
        namespace: {{ .Release.Namespace | quote }}
        path: /default-depot
    failurePolicy: Fail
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
