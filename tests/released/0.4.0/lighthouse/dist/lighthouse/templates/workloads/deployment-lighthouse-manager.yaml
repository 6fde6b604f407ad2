{{- include "lighthouse.withOptions" $ }}
{{- if $patched := include "lighthouse.applyPatches" (list $ "Deployment/lighthouse-manager") }}{{ $patched }}
{{- else if .Values.manager.enabled }}
{{- $values := .Values.manager }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lighthouse-manager
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "lighthouse.labels" (dict "root" $ "extra" $values.labels) | nindent 4 }}
  {{- with include "lighthouse.annotations" (dict "root" $ "extra" $values.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  {{- if and (not $values.autoscaling.enabled) (not (kindIs "invalid" .Effective.replicaCount)) }}
  replicas: {{ .Effective.replicaCount | int64 }}
  {{- end }}
  selector:
    matchLabels:
      app: lighthouse
  template:
    metadata:
      labels:
        app: lighthouse
        {{- with include "lighthouse.podLabels" (dict "root" $ "extra" $values.podLabels "own" (list "app")) }}
        {{- . | nindent 8 }}
        {{- end }}
      {{- with include "lighthouse.strings" (dict "extra" $values.podAnnotations) }}
      annotations:
        {{- . | nindent 8 }}
      {{- end }}
    spec:
      containers:
        - name: manager
          image: {{ include "lighthouse.image" (dict "root" $ "image" $values.image "defaultTag" "latest") | quote }}
          {{- with include "lighthouse.env" (dict "own" (include "lighthouse.manager.env" $) "given" $values.env
              "common" .Values.global.env) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          {{- if $values.image.pullPolicy }}
          imagePullPolicy: {{ $values.image.pullPolicy | quote }}
          {{- end }}
          {{- with include "lighthouse.withFlags" (dict "own" $values.args "flags" $values.flags "extra" $values.extraArgs) }}
          args:
            {{- . | nindent 12 }}
          {{- end }}
          {{- with $values.extraVolumeMounts }}
          volumeMounts:
            {{- include "lighthouse.yaml" . | nindent 12 }}
          {{- end }}
          {{- with $values.securityContext }}
          securityContext:
            {{- include "lighthouse.securityContext" (dict "context" .) | nindent 12 }}
          {{- end }}
          {{- with include "lighthouse.setFields" (pick $values "envFrom" "resources" "livenessProbe" "readinessProbe" "startupProbe") }}
          {{- . | nindent 10 }}
          {{- end }}
        {{- with $values.extraContainers }}
        {{- include "lighthouse.yaml" . | nindent 8 }}
        {{- end }}
      serviceAccountName: {{ .Values.serviceAccounts.manager.name | quote }}
      {{- with $values.podSecurityContext }}
      securityContext:
        {{- include "lighthouse.securityContext" (dict "context" .) | nindent 8 }}
      {{- end }}
      {{- with include "lighthouse.pullSecrets" (dict "root" $) }}
      imagePullSecrets:
        {{- . | nindent 8 }}
      {{- end }}
      {{- with mergeOverwrite (default dict .Values.global.nodeSelector | deepCopy) (default dict $values.nodeSelector | deepCopy) }}
      nodeSelector:
        {{- include "lighthouse.strings" (dict "extra" .) | nindent 8 }}
      {{- end }}
      {{- with include "lighthouse.concat" (list $values.tolerations .Values.global.tolerations) }}
      tolerations:
        {{- . | nindent 8 }}
      {{- end }}
      {{- if and .Values.global.priorityClassName (kindIs "invalid" $values.priorityClassName) }}
      priorityClassName: {{ include "lighthouse.json" .Values.global.priorityClassName }}
      {{- else if not (kindIs "invalid" $values.priorityClassName) }}
      priorityClassName: {{ include "lighthouse.json" $values.priorityClassName }}
      {{- end }}
      {{- if and $values.hostNetwork (kindIs "invalid" $values.dnsPolicy) }}
      dnsPolicy: ClusterFirstWithHostNet
      {{- else if not (kindIs "invalid" $values.dnsPolicy) }}
      dnsPolicy: {{ $values.dnsPolicy | quote }}
      {{- end }}
      {{- with $values.extraVolumes }}
      volumes:
        {{- include "lighthouse.yaml" . | nindent 8 }}
      {{- end }}
      {{- with $values.extraInitContainers }}
      initContainers:
        {{- include "lighthouse.yaml" . | nindent 8 }}
      {{- end }}
      {{- with include "lighthouse.setFields" (pick $values "affinity" "topologySpreadConstraints" "hostNetwork"
          "dnsConfig" "hostAliases" "runtimeClassName" "automountServiceAccountToken"
          "terminationGracePeriodSeconds") }}
      {{- . | nindent 6 }}
      {{- end }}
  {{- with $values.strategy }}
  strategy:
    {{- include "lighthouse.strategy" . | nindent 4 }}
  {{- end }}
  {{- if not (kindIs "invalid" $values.revisionHistoryLimit) }}
  revisionHistoryLimit: {{ $values.revisionHistoryLimit | int64 }}
  {{- end }}
{{- end }}

{{- /* The variables of the manager container, before those of the values are laid over them. */}}
{{- define "lighthouse.manager.env" }}
- name: BEAM
  value: wide
{{- end }}
