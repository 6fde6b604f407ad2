apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  annotations:
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/parcel-serving-cert"
  name: parcel-validating
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
webhooks:
  - name: validate.depots.parcel.example.com
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        name: parcel-webhook-service
        namespace: {{ .Release.Namespace | quote }}
        path: /validate-depot
    failurePolicy: Fail
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - {{ .Release.Namespace | quote }}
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
    timeoutSeconds: 5
