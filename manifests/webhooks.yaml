apiVersion: v1
kind: Service
metadata:
  name: parcel-webhook-service
  namespace: parcel-system
spec:
  ports:
  - port: 443
    targetPort: webhook
  selector:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: parcel-selfsigned
  namespace: parcel-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: parcel-serving-cert
  namespace: parcel-system
spec:
  dnsNames:
  - parcel-webhook-service.parcel-system.svc
  - parcel-webhook-service.parcel-system.svc.cluster.local
  issuerRef:
    kind: Issuer
    name: parcel-selfsigned
  secretName: parcel-webhook-tls
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  annotations:
    cert-manager.io/inject-ca-from: parcel-system/parcel-serving-cert
  name: parcel-mutating
webhooks:
- name: default.depots.parcel.example.com
  admissionReviewVersions: [v1]
  clientConfig:
    service:
      name: parcel-webhook-service
      namespace: parcel-system
      path: /default-depot
  failurePolicy: Fail
  rules:
  - apiGroups: [parcel.example.com]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [depots]
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  annotations:
    cert-manager.io/inject-ca-from: parcel-system/parcel-serving-cert
  name: parcel-validating
webhooks:
- name: validate.depots.parcel.example.com
  admissionReviewVersions: [v1]
  clientConfig:
    service:
      name: parcel-webhook-service
      namespace: parcel-system
      path: /validate-depot
  failurePolicy: Fail
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, parcel-system]
  rules:
  - apiGroups: [parcel.example.com]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [depots]
  sideEffects: None
  timeoutSeconds: 5
