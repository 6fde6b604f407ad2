apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
  name: parcel-controller-manager
  namespace: {{ .Release.Namespace | quote }}
spec:
  {{- if not (kindIs "invalid" .Values.controllerManager.replicas) }}
  replicas: {{ .Values.controllerManager.replicas | int64 }}
  {{- end }}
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
          image: {{ include "parcel-operator.image" .Values.controllerManager.image | quote }}
          args:
            - --leader-elect
            - "--leader-election-namespace={{ .Release.Namespace }}"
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
          {{- with .Values.controllerManager.resources }}
          resources:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /var/run/webhook-certs
              name: webhook-certs
              readOnly: true
          {{- with .Values.controllerManager.image.pullPolicy }}
          imagePullPolicy: {{ . | quote }}
          {{- end }}
        - name: metrics-proxy
          image: {{ include "parcel-operator.image" .Values.controllerManager.containers.metricsProxy.image | quote }}
          args:
            - --listen=:8443
            - --upstream=http://127.0.0.1:8080
          ports:
            - containerPort: 8443
              name: metrics
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            runAsUser: 65534
          {{- with .Values.controllerManager.containers.metricsProxy.image.pullPolicy }}
          imagePullPolicy: {{ . | quote }}
          {{- end }}
          {{- with .Values.controllerManager.containers.metricsProxy.resources }}
          resources:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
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
            defaultMode: 288
            secretName: parcel-webhook-tls
