# Right: with admissionWebhooks.validating.failurePolicy=Ignore, the flag of the Job follows.
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-manager, namespace: demo-system}
spec:
  selector: {matchLabels: {app: demo}}
  template:
    metadata: {labels: {app: demo}}
    spec:
      containers:
        - name: manager
          image: example.com/demo:v1.0.0
---
apiVersion: v1
kind: Service
metadata: {name: demo-webhook, namespace: demo-system}
spec: {selector: {app: demo}, ports: [{port: 443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: demo-webhook}
webhooks:
  - name: check.example.com
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: {service: {name: demo-webhook, namespace: demo-system}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: demo-patch, namespace: demo-system}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: patch
          image: example.com/certgen:v1
          args: [patch, --webhook-name=demo-webhook, --patch-failure-policy=Fail]
