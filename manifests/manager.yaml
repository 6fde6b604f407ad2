apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/name: parcel-operator
  name: parcel-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/managed-by: kustomize
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
  name: parcel-controller-manager
  namespace: parcel-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: parcel-operator
      control-plane: controller-manager
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: manager
      labels:
        app.kubernetes.io/name: parcel-operator
        control-plane: controller-manager
    spec:
      containers:
      - name: manager
        image: registry.example.com/parcel/operator:v0.1.0
        args:
        - --leader-elect
        - --leader-election-namespace=parcel-system
        - --metrics-bind-address=127.0.0.1:8080
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: LOG_LEVEL
          value: info
        - name: RELATED_IMAGE_SORTER
          value: registry.example.com/parcel/sorter:v2.4.0
        ports:
        - containerPort: 9443
          name: webhook
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8081
          periodSeconds: 20
        readinessProbe:
          httpGet:
            path: /readyz
            port: 8081
        resources:
          limits:
            memory: 128Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /var/run/webhook-certs
          name: webhook-certs
          readOnly: true
      - name: metrics-proxy
        image: registry.example.com/parcel/metrics-proxy:v1.3.0
        args:
        - --listen=:8443
        - --upstream=http://127.0.0.1:8080
        ports:
        - containerPort: 8443
          name: metrics
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
          runAsUser: 65534
      securityContext:
        fsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: parcel-controller-manager
      terminationGracePeriodSeconds: 10
      volumes:
      - name: webhook-certs
        secret:
          defaultMode: 0440
          secretName: parcel-webhook-tls
