{{- if .Values.operator.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "keeper") | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $ "extra" .Values.operator.labels) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $ "extra" .Values.operator.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  {{- if not (kindIs "invalid" .Values.operator.replicas) }}
  replicas: {{ .Values.operator.replicas | int64 }}
  {{- end }}
  selector:
    matchLabels:
      app: keeper
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  template:
    metadata:
      labels:
        app: keeper
        app.kubernetes.io/instance: {{ .Release.Name | quote }}
        {{- with include "canal.podLabels" (dict "root" $ "extra" .Values.operator.podLabels "own" (list "app" "app.kubernetes.io/instance")) }}
        {{- . | nindent 8 }}
        {{- end }}
      {{- with include "canal.strings" (dict "extra" .Values.operator.podAnnotations) }}
      annotations:
        {{- . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ default (include "canal.name" (dict "root" $ "suffix" "keeper")) .Values.serviceAccounts.keeper.name | quote }}
      {{- with .Values.podSecurity }}
      securityContext:
        {{- include "canal.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 8 }}
      {{- end }}
      containers:
        - name: proxy
          image: {{ include "canal.mirror" (dict "root" $ "reference" "registry.example.com/canal/proxy:1.0") | quote }}
        - name: pump
          image: {{ include "canal.image" (dict "root" $ "image" .Values.operator.image) | quote }}
          args:
            {{- with include "canal.fill" (dict "value" .Values.operator.args "with" (dict "{{ .Release.Namespace }}" .Release.Namespace "{{ .Values.workers }}" (include "canal.text" .Values.workers) "{{ name of Service cn-hooks }}" (include "canal.name" (dict "root" $ "suffix" "hooks" "limit" 63)))) | fromJsonArray }}
            {{- include "canal.yaml" . | nindent 12 }}
            {{- end }}
            {{- if .Values.verbose }}
            - --verbose
            {{- end }}
            {{- with .Values.operator.extraArgs }}
            {{- include "canal.yaml" . | nindent 12 }}
            {{- end }}
          {{- with include "canal.env" (dict "given" .Values.operator.env "own" (include "canal.operator.env" $)) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          ports:
            - name: https
              containerPort: 9443
          {{- with .Values.operator.livenessProbe }}
          livenessProbe:
            {{- include "canal.probe" (dict "probe" . "default" "tcpSocket") | nindent 12 }}
          {{- end }}
          volumeMounts:
            - name: tls
              mountPath: /tls
            {{- with .Values.operator.extraVolumeMounts }}
            {{- include "canal.yaml" . | nindent 12 }}
            {{- end }}
          {{- with .Values.operator.image.pullPolicy }}
          imagePullPolicy: {{ . | quote }}
          {{- end }}
          {{- with .Values.operator.resources }}
          resources:
            {{- include "canal.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.operator.readinessProbe }}
          readinessProbe:
            {{- include "canal.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.operator.startupProbe }}
          startupProbe:
            {{- include "canal.yaml" . | nindent 12 }}
          {{- end }}
          {{- with .Values.operator.securityContext }}
          securityContext:
            {{- include "canal.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 12 }}
          {{- end }}
        {{- with .Values.operator.extraContainers }}
        {{- include "canal.yaml" . | nindent 8 }}
        {{- end }}
      volumes:
        - name: tls
          secret:
            secretName: {{ default (include "canal.name" (dict "root" $ "suffix" "tls")) .Values.certificates.serving.secretName | quote }}
        {{- with .Values.operator.extraVolumes }}
        {{- include "canal.yaml" . | nindent 8 }}
        {{- end }}
      {{- with .Values.operator.nodeSelector }}
      nodeSelector:
        {{- include "canal.strings" (dict "extra" .) | nindent 8 }}
      {{- end }}
      {{- with .Values.operator.tolerations }}
      tolerations:
        {{- include "canal.yaml" . | nindent 8 }}
      {{- end }}
      {{- with .Values.operator.affinity }}
      affinity:
        {{- include "canal.yaml" . | nindent 8 }}
      {{- end }}
      {{- with .Values.operator.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- include "canal.yaml" . | nindent 8 }}
      {{- end }}
      {{- if not (kindIs "invalid" .Values.operator.priorityClassName) }}
      priorityClassName: {{ include "canal.json" .Values.operator.priorityClassName }}
      {{- end }}
      {{- if not (kindIs "invalid" .Values.operator.dnsPolicy) }}
      dnsPolicy: {{ .Values.operator.dnsPolicy | quote }}
      {{- end }}
      {{- with .Values.operator.dnsConfig }}
      dnsConfig:
        {{- include "canal.yaml" . | nindent 8 }}
      {{- end }}
      {{- with include "canal.pullSecrets" (dict "root" $) }}
      imagePullSecrets:
        {{- . | nindent 8 }}
      {{- end }}
  {{- with .Values.operator.strategy }}
  strategy:
    {{- include "canal.strategy" . | nindent 4 }}
  {{- end }}
{{- end }}

{{- /* The variables of the pump container, before those of the values are laid over them. */}}
{{- define "canal.operator.env" }}
- name: LEVEL
  value: {{ include "canal.json" (include "canal.text" .Values.level) }}
- name: JOBS_NAMESPACE
  value: {{ .Values.jobs.namespace | quote }}
- name: TENANT
  value: canal-system
- name: QUERY
  value: 'up{namespace="{{ .Release.Namespace }}"}'
- name: DREDGER_IMAGE
  value: {{ include "canal.json" (include "canal.image" (dict "root" $ "image" .Values.images.dredger)) }}
{{- end }}
