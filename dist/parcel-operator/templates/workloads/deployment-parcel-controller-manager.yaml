{{- /* The object is the last branch. A helper may give it back with the installer's patches, and fitted to what the cluster has. */}}
{{- include "parcel-operator.restoreGroups" $ }}
{{- if $fitted := include "parcel-operator.onCluster" (dict "root" $ "rolling" true
    "autoscaled" .Values.controllerManager.autoscaling.enabled) }}{{ $fitted }}
{{- else if $patched := include "parcel-operator.applyPatches" (list $ "Deployment/parcel-controller-manager") }}{{ $patched }}
{{- else if .Values.controllerManager.enabled }}
{{- $values := .Values.controllerManager }}
{{- $metricsProxy := $values.containers.metricsProxy }}
{{- $selectorLabels := dict "app.kubernetes.io/name" "parcel-operator" "control-plane" "controller-manager" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: parcel-controller-manager
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- toYaml $selectorLabels | nindent 4 }}
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.labels "own" (keys $selectorLabels)) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  {{- if and (not $values.autoscaling.enabled) (not (kindIs "invalid" $values.replicas)) }}
  replicas: {{ $values.replicas | int64 }}
  {{- end }}
  selector:
    matchLabels:
      {{- toYaml $selectorLabels | nindent 6 }}
  {{- with $values.strategy }}
  strategy:
    {{- include "parcel-operator.strategy" . | nindent 4 }}
  {{- end }}
  template:
    metadata:
      annotations:
        {{- if eq .Values.certificates.mode "generated" }}
        checksum/certificates: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert"
            "file" "ca.crt") | sha256sum | quote }}
        {{- end }}
        {{- with include "parcel-operator.strings" (dict "common" (list .Values.global.podAnnotations)
            "extra" $values.podAnnotations "own" (list "checksum/certificates")) }}
        {{- . | nindent 8 }}
        {{- end }}
      labels:
        {{- toYaml $selectorLabels | nindent 8 }}
        {{- with include "parcel-operator.podLabels" (dict "root" $ "extra" $values.podLabels "own" (keys $selectorLabels)) }}
        {{- . | nindent 8 }}
        {{- end }}
    spec:
      containers:
        - name: manager
          image: {{ include "parcel-operator.image" (dict "root" $ "image" $values.image "defaultTag" "v0.1.0") | quote }}
          {{- with include "parcel-operator.withFlags" (dict
              "own" (include "parcel-operator.fill" (dict "value" $values.args
                  "with" (dict "{{ .Release.Namespace }}" (.Values.namespaceOverride
                      | default .Release.Namespace))) | fromJsonArray) "flags" $values.flags
              "ports" (dict "metrics-bind-address" (dict "from" 8080 "to" $values.ports.metrics))
              "extra" $values.extraArgs) }}
          args:
            {{- . | nindent 12 }}
          {{- end }}
          {{- with include "parcel-operator.env" (dict "own" (include "parcel-operator.controllerManager.env" $)
              "given" $values.env "common" .Values.global.env) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          ports:
            - name: webhook
              containerPort: {{ $values.ports.webhook | int64 }}
          {{- with $values.livenessProbe }}
          livenessProbe:
            {{- include "parcel-operator.probe" (dict "probe" . "default" "httpGet"
                "port" (dict "from" 8081 "to" $values.ports.health)) | nindent 12 }}
          {{- end }}
          {{- with $values.readinessProbe }}
          readinessProbe:
            {{- include "parcel-operator.probe" (dict "probe" . "default" "httpGet"
                "port" (dict "from" 8081 "to" $values.ports.health)) | nindent 12 }}
          {{- end }}
          {{- with $values.resources }}
          resources:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with $values.securityContext }}
          securityContext:
            {{- include "parcel-operator.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 12 }}
          {{- end }}
          volumeMounts:
            - mountPath: /var/run/webhook-certs
              name: webhook-certs
              readOnly: true
            {{- with $values.extraVolumeMounts }}
            {{- include "parcel-operator.yaml" . | nindent 12 }}
            {{- end }}
          {{- if $values.image.pullPolicy }}
          imagePullPolicy: {{ $values.image.pullPolicy | quote }}
          {{- end }}
          {{- with include "parcel-operator.setFields" (pick $values "envFrom" "startupProbe") }}
          {{- . | nindent 10 }}
          {{- end }}
        - name: metrics-proxy
          image: {{ include "parcel-operator.image" (dict "root" $ "image" $metricsProxy.image "defaultTag" "v1.3.0") | quote }}
          {{- with include "parcel-operator.withFlags" (dict "own" $metricsProxy.args "flags" $metricsProxy.flags
              "ports" (dict "listen" (dict "from" 8443 "to" $metricsProxy.ports.metrics)
                "upstream" (dict "from" 8080 "to" $values.ports.metrics)) "extra" $metricsProxy.extraArgs) }}
          args:
            {{- . | nindent 12 }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: {{ $metricsProxy.ports.metrics | int64 }}
          {{- with $metricsProxy.securityContext }}
          securityContext:
            {{- include "parcel-operator.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 12 }}
          {{- end }}
          {{- if $metricsProxy.image.pullPolicy }}
          imagePullPolicy: {{ $metricsProxy.image.pullPolicy | quote }}
          {{- end }}
          {{- with include "parcel-operator.env" (dict "given" $metricsProxy.env "common" .Values.global.env) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          {{- with $metricsProxy.extraVolumeMounts }}
          volumeMounts:
            {{- include "parcel-operator.yaml" . | nindent 12 }}
          {{- end }}
          {{- with include "parcel-operator.setFields" (pick $metricsProxy "envFrom" "resources" "livenessProbe"
              "readinessProbe" "startupProbe") }}
          {{- . | nindent 10 }}
          {{- end }}
        {{- with $values.extraContainers }}
        {{- include "parcel-operator.yaml" . | nindent 8 }}
        {{- end }}
      {{- with $values.podSecurityContext }}
      securityContext:
        {{- include "parcel-operator.securityContext" (dict "context" . "openshift" $.Values.openshift.enabled) | nindent 8 }}
      {{- end }}
      serviceAccountName: {{ .Values.serviceAccounts.controllerManager.name | quote }}
      {{- if not (kindIs "invalid" $values.terminationGracePeriodSeconds) }}
      terminationGracePeriodSeconds: {{ $values.terminationGracePeriodSeconds | int64 }}
      {{- end }}
      volumes:
        - name: webhook-certs
          secret:
            defaultMode: 288
            secretName: {{ .Values.certificates.servingCert.secretName | quote }}
        {{- with $values.extraVolumes }}
        {{- include "parcel-operator.yaml" . | nindent 8 }}
        {{- end }}
      {{- with include "parcel-operator.pullSecrets" (dict "root" $) }}
      imagePullSecrets:
        {{- . | nindent 8 }}
      {{- end }}
      {{- with mergeOverwrite (.Values.global.nodeSelector | default dict | deepCopy) ($values.nodeSelector | default dict | deepCopy) }}
      nodeSelector:
        {{- include "parcel-operator.strings" (dict "extra" .) | nindent 8 }}
      {{- end }}
      {{- with include "parcel-operator.concat" (list $values.tolerations .Values.global.tolerations) }}
      tolerations:
        {{- . | nindent 8 }}
      {{- end }}
      {{- with $values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- include "parcel-operator.spread" (dict "constraints" .
            "selector" (dict "matchLabels" (dict "app.kubernetes.io/name" "parcel-operator"
                "control-plane" "controller-manager"))) | nindent 8 }}
      {{- end }}
      {{- if and .Values.global.priorityClassName (kindIs "invalid" $values.priorityClassName) }}
      priorityClassName: {{ include "parcel-operator.json" .Values.global.priorityClassName }}
      {{- else if not (kindIs "invalid" $values.priorityClassName) }}
      priorityClassName: {{ include "parcel-operator.json" $values.priorityClassName }}
      {{- end }}
      {{- if and $values.hostNetwork (kindIs "invalid" $values.dnsPolicy) }}
      dnsPolicy: ClusterFirstWithHostNet
      {{- else if not (kindIs "invalid" $values.dnsPolicy) }}
      dnsPolicy: {{ $values.dnsPolicy | quote }}
      {{- end }}
      {{- if $values.runtimeClassName }}
      runtimeClassName: {{ $values.runtimeClassName | quote }}
      {{- end }}
      {{- with $values.extraInitContainers }}
      initContainers:
        {{- include "parcel-operator.yaml" . | nindent 8 }}
      {{- end }}
      {{- with include "parcel-operator.setFields" (pick $values "affinity" "hostNetwork" "dnsConfig" "hostAliases"
          "automountServiceAccountToken") }}
      {{- . | nindent 6 }}
      {{- end }}
  {{- if not (kindIs "invalid" $values.revisionHistoryLimit) }}
  revisionHistoryLimit: {{ $values.revisionHistoryLimit | int64 }}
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
  value: {{ include "parcel-operator.image" (dict "root" $ "image" .Values.images.sorter "defaultTag" "v2.4.0") | quote }}
{{- end }}
