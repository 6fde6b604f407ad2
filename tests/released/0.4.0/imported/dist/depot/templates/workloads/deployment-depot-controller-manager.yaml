{{- if $patched := include "depot.applyPatches" (list $ "Deployment/depot-controller-manager") }}{{ $patched }}
{{- else if .Values.manager.enabled }}
{{- $values := .Values.manager }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager") | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $ "extra" $values.labels) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $ "extra" $values.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  {{- if and (not $values.autoscaling.enabled) (not (kindIs "invalid" $values.replicas)) }}
  replicas: {{ $values.replicas | int64 }}
  {{- end }}
  selector:
    matchLabels:
      control-plane: controller-manager
  template:
    metadata:
      labels:
        control-plane: controller-manager
        {{- with include "depot.podLabels" (dict "root" $ "extra" $values.podLabels "own" (list "control-plane")) }}
        {{- . | nindent 8 }}
        {{- end }}
      {{- with include "depot.strings" (dict "extra" $values.podAnnotations) }}
      annotations:
        {{- . | nindent 8 }}
      {{- end }}
    spec:
      containers:
        - name: manager
          image: {{ include "depot.image" (dict "root" $ "image" $values.image "defaultTag" "v0.5.0") | quote }}
          {{- with include "depot.withLast" (dict
              "all" (print (include "depot.Deployment/depot-controller-manager spec.template.spec.containers.0.args unordered" $)
                "\n" | fromYamlArray)
              "last" (print (include "depot.Deployment/depot-controller-manager spec.template.spec.containers.0.args last" $)
                "\n" | fromYamlArray)) }}
          args:
            {{- . | nindent 12 }}
          {{- end }}
          {{- if $values.image.pullPolicy }}
          imagePullPolicy: {{ $values.image.pullPolicy | quote }}
          {{- end }}
          {{- with include "depot.env" (dict "given" $values.env "common" .Values.global.env) }}
          env:
            {{- . | nindent 12 }}
          {{- end }}
          {{- with $values.extraVolumeMounts }}
          volumeMounts:
            {{- include "depot.yaml" . | nindent 12 }}
          {{- end }}
          {{- with $values.securityContext }}
          securityContext:
            {{- include "depot.securityContext" (dict "context" .) | nindent 12 }}
          {{- end }}
          {{- with include "depot.setFields" (pick $values "envFrom" "resources" "livenessProbe" "readinessProbe" "startupProbe") }}
          {{- . | nindent 10 }}
          {{- end }}
        {{- with $values.extraContainers }}
        {{- include "depot.yaml" . | nindent 8 }}
        {{- end }}
      serviceAccountName: {{ default
        (include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager"))
        .Values.serviceAccounts.controllerManager.name | quote }}
      {{- with $values.podSecurityContext }}
      securityContext:
        {{- include "depot.securityContext" (dict "context" .) | nindent 8 }}
      {{- end }}
      {{- with include "depot.pullSecrets" (dict "root" $) }}
      imagePullSecrets:
        {{- . | nindent 8 }}
      {{- end }}
      {{- with mergeOverwrite (default dict .Values.global.nodeSelector | deepCopy) (default dict $values.nodeSelector | deepCopy) }}
      nodeSelector:
        {{- include "depot.strings" (dict "extra" .) | nindent 8 }}
      {{- end }}
      {{- with include "depot.concat" (list $values.tolerations .Values.global.tolerations) }}
      tolerations:
        {{- . | nindent 8 }}
      {{- end }}
      {{- if and .Values.global.priorityClassName (kindIs "invalid" $values.priorityClassName) }}
      priorityClassName: {{ include "depot.json" .Values.global.priorityClassName }}
      {{- else if not (kindIs "invalid" $values.priorityClassName) }}
      priorityClassName: {{ include "depot.json" $values.priorityClassName }}
      {{- end }}
      {{- if and $values.hostNetwork (kindIs "invalid" $values.dnsPolicy) }}
      dnsPolicy: ClusterFirstWithHostNet
      {{- else if not (kindIs "invalid" $values.dnsPolicy) }}
      dnsPolicy: {{ $values.dnsPolicy | quote }}
      {{- end }}
      {{- with $values.extraVolumes }}
      volumes:
        {{- include "depot.yaml" . | nindent 8 }}
      {{- end }}
      {{- with $values.extraInitContainers }}
      initContainers:
        {{- include "depot.yaml" . | nindent 8 }}
      {{- end }}
      {{- with include "depot.setFields" (pick $values "affinity" "topologySpreadConstraints" "hostNetwork" "dnsConfig"
          "hostAliases" "runtimeClassName" "automountServiceAccountToken" "terminationGracePeriodSeconds") }}
      {{- . | nindent 6 }}
      {{- end }}
  {{- with $values.strategy }}
  strategy:
    {{- include "depot.strategy" . | nindent 4 }}
  {{- end }}
  {{- if not (kindIs "invalid" $values.revisionHistoryLimit) }}
  revisionHistoryLimit: {{ $values.revisionHistoryLimit | int64 }}
  {{- end }}
{{- end }}

{{- /* The list, before some items are moved to its end. */}}
{{- define "depot.Deployment/depot-controller-manager spec.template.spec.containers.0.args unordered" }}
{{- with include "depot.withFlags" (dict "own" (print (include "depot.controllerManager args" $) "\n" | fromYamlArray)
    "flags" .Values.manager.flags "ports" (dict "health-probe-bind-address" (list 8081 .Values.manager.ports.health))
    "extra" .Values.manager.args) }}
{{- . | nindent 0 }}
{{- end }}
{{- end }}

{{- /* The items that come after what values add. */}}
{{- define "depot.Deployment/depot-controller-manager spec.template.spec.containers.0.args last" }}
- --store=/var/crates
{{- end }}

{{- /* The `args` of the manager container, before the flags of the values are laid over them. */}}
{{- define "depot.controllerManager args" }}
{{- if not .Values.metrics.enabled }}
- --metrics-bind-address=0
{{- else }}
- {{ include "depot.json" (print "--metrics-bind-address=:" (include "depot.text" .Values.metrics.port)) }}
{{- end }}
- --health-probe-bind-address=:8081
- --store=/var/crates
{{- end }}
