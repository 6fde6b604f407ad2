apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: locks.canal.example.com}
spec:
  group: canal.example.com
  scope: Namespaced
  names: {kind: Lock, plural: locks}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {description: A Lock lifts boats., type: object}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: cn-keeper, namespace: canal-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cn-keeper, namespace: canal-system}
spec:
  replicas: 1
  selector: {matchLabels: {app: keeper}}
  template:
    metadata: {labels: {app: keeper}}
    spec:
      serviceAccountName: cn-keeper
      securityContext: {runAsUser: 1000}
      containers:
      - {name: proxy, image: "registry.example.com/canal/proxy:1.0"}
      - name: pump
        image: registry.example.com/canal/pump:1.0
        args: [--peer=cn-hooks.canal-system.svc, --workers=2, --verbose]
        env:
        - {name: LEVEL, value: info}
        - {name: JOBS_NAMESPACE, value: canal-jobs}
        - {name: TENANT, value: canal-system}
        - {name: QUERY, value: 'up{namespace="canal-system"}'}
        - {name: DREDGER_IMAGE, value: "registry.example.com/canal/dredger:2.0"}
        ports: [{name: https, containerPort: 9443}]
        livenessProbe: {tcpSocket: {port: https}}
        volumeMounts: [{name: tls, mountPath: /tls}]
      volumes: [{name: tls, secret: {secretName: cn-tls}}]
---
apiVersion: v1
kind: Service
metadata: {name: cn-hooks, namespace: canal-system}
spec: {selector: {app: keeper}, ports: [{port: 443, targetPort: https}]}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: cn-signer, namespace: canal-system}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: cn-serving, namespace: canal-system}
spec: {secretName: cn-tls, dnsNames: [cn-hooks.canal-system.svc], issuerRef: {name: cn-signer}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: cn-checks
  annotations: {cert-manager.io/inject-ca-from: canal-system/cn-serving}
webhooks:
- name: locks.canal.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: cn-hooks, namespace: canal-system}}
---
apiVersion: v1
kind: Secret
metadata: {name: cn-token, namespace: canal-system}
stringData: {token: placeholder}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cn-debug, namespace: canal-system}
data: {trace: "on"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cn-scratch, namespace: canal-system}
