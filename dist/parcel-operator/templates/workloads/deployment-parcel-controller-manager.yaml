{{- if .Values.controllerManager.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
    {{- include "parcel-operator.labels" (dict "root" $ "extra" .Values.controllerManager.labels "own" (list "app.kubernetes.io/name" "control-plane")) | nindent 4 }}
  name: parcel-controller-manager
  namespace: {{ .Release.Namespace | quote }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" .Values.controllerManager.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  {{- if not (kindIs "invalid" .Values.controllerManager.replicas) }}
  replicas: {{ .Values.controllerManager.replicas | int64 }}
  {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: parcel-operator
      control-plane: controller-manager
  {{- with .Values.controllerManager.strategy }}
  strategy:
    {{- include "parcel-operator.strategy" . | nindent 4 }}
  {{- end }}
  template:
    metadata:
      {{- with include "parcel-operator.strings" (dict "extra" .Values.controllerManager.podAnnotations) }}
      annotations:
        {{- . | nindent 8 }}
      {{- end }}
      labels:
        app.kubernetes.io/name: parcel-operator
        control-plane: controller-manager
        {{- with include "parcel-operator.podLabels" (dict "root" $ "extra" .Values.controllerManager.podLabels "own" (list "app.kubernetes.io/name" "control-plane")) }}
        {{- . | nindent 8 }}
        {{- end }}
    spec:
      containers:
        - name: manager
          image: {{ include "parcel-operator.image" (dict "root" $ "image" .Values.controllerManager.image) | quote }}
          {{- with include "parcel-operator.concat" (list (include "parcel-operator.fill" (dict "value" .Values.controllerManager.args "with" (dict "{{ .Release.Namespace }}" .Release.Namespace)) | fromJsonArray) .Values.controllerManager.extraArgs) }}
          args:
            {{- . | nindent 12 }}
          {{- end }}
          {{- with include "parcel-operator.env" (dict "given" .Values.controllerManager.env "own" (include "parcel-operator.controllerManager.env" $)) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          ports:
            - containerPort: 9443
              name: webhook
          {{- with .Values.controllerManager.livenessProbe }}
          livenessProbe:
            {{- include "parcel-operator.probe" (dict "probe" . "default" "httpGet") | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.readinessProbe }}
          readinessProbe:
            {{- include "parcel-operator.probe" (dict "probe" . "default" "httpGet") | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.resources }}
          resources:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.securityContext }}
          securityContext:
            {{- include "parcel-operator.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 12 }}
          {{- end }}
          volumeMounts:
            - mountPath: /var/run/webhook-certs
              name: webhook-certs
              readOnly: true
            {{- with .Values.controllerManager.extraVolumeMounts }}
            {{- include "parcel-operator.yaml" . | nindent 12 }}
            {{- end }}
          {{- if .Values.controllerManager.image.pullPolicy }}
          imagePullPolicy: {{ .Values.controllerManager.image.pullPolicy | quote }}
          {{- end }}
          {{- with .Values.controllerManager.startupProbe }}
          startupProbe:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
        - name: metrics-proxy
          image: {{ include "parcel-operator.image" (dict "root" $ "image" .Values.controllerManager.containers.metricsProxy.image) | quote }}
          {{- with include "parcel-operator.concat" (list .Values.controllerManager.containers.metricsProxy.args .Values.controllerManager.containers.metricsProxy.extraArgs) }}
          args:
            {{- . | nindent 12 }}
          {{- end }}
          ports:
            - containerPort: 8443
              name: metrics
          {{- with .Values.controllerManager.containers.metricsProxy.securityContext }}
          securityContext:
            {{- include "parcel-operator.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 12 }}
          {{- end }}
          {{- if .Values.controllerManager.containers.metricsProxy.image.pullPolicy }}
          imagePullPolicy: {{ .Values.controllerManager.containers.metricsProxy.image.pullPolicy | quote }}
          {{- end }}
          {{- with include "parcel-operator.env" (dict "given" .Values.controllerManager.containers.metricsProxy.env) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.containers.metricsProxy.resources }}
          resources:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.containers.metricsProxy.livenessProbe }}
          livenessProbe:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.containers.metricsProxy.readinessProbe }}
          readinessProbe:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.containers.metricsProxy.startupProbe }}
          startupProbe:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.controllerManager.containers.metricsProxy.extraVolumeMounts }}
          volumeMounts:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
        {{- with .Values.controllerManager.extraContainers }}
        {{- include "parcel-operator.yaml" . | nindent 8 }}
        {{- end }}
      {{- with .Values.controllerManager.podSecurityContext }}
      securityContext:
        {{- include "parcel-operator.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 8 }}
      {{- end }}
      serviceAccountName: {{ .Values.serviceAccounts.controllerManager.name | quote }}
      terminationGracePeriodSeconds: 10
      volumes:
        - name: webhook-certs
          secret:
            defaultMode: 288
            secretName: {{ .Values.certificates.servingCert.secretName | quote }}
        {{- with .Values.controllerManager.extraVolumes }}
        {{- include "parcel-operator.yaml" . | nindent 8 }}
        {{- end }}
      {{- with include "parcel-operator.pullSecrets" (dict "root" $) }}
      imagePullSecrets:
        {{- . | nindent 8 }}
      {{- end }}
      {{- with .Values.controllerManager.nodeSelector }}
      nodeSelector:
        {{- include "parcel-operator.strings" (dict "extra" .) | nindent 8 }}
      {{- end }}
      {{- with .Values.controllerManager.tolerations }}
      tolerations:
        {{- include "parcel-operator.yaml" . | nindent 8 }}
      {{- end }}
      {{- with .Values.controllerManager.affinity }}
      affinity:
        {{- include "parcel-operator.yaml" . | nindent 8 }}
      {{- end }}
      {{- with .Values.controllerManager.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- include "parcel-operator.yaml" . | nindent 8 }}
      {{- end }}
      {{- if not (kindIs "invalid" .Values.controllerManager.priorityClassName) }}
      priorityClassName: {{ include "parcel-operator.json" .Values.controllerManager.priorityClassName }}
      {{- end }}
      {{- if not (kindIs "invalid" .Values.controllerManager.hostNetwork) }}
      hostNetwork: {{ .Values.controllerManager.hostNetwork }}
      {{- end }}
      {{- if not (kindIs "invalid" .Values.controllerManager.dnsPolicy) }}
      dnsPolicy: {{ .Values.controllerManager.dnsPolicy | quote }}
      {{- end }}
      {{- with .Values.controllerManager.dnsConfig }}
      dnsConfig:
        {{- include "parcel-operator.yaml" . | nindent 8 }}
      {{- end }}
{{- end }}

{{- /* The variables of the manager container, before those of the values are laid over them. */}}
{{- define "parcel-operator.controllerManager.env" }}
- name: POD_NAME
  valueFrom:
    fieldRef:
      fieldPath: metadata.name
- name: LOG_LEVEL
  value: info
- name: RELATED_IMAGE_SORTER
  value: {{ include "parcel-operator.image" (dict "root" $ "image" .Values.images.sorter) | quote }}
{{- end }}
