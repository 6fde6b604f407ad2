{{- if $patched := include "depot.applyPatches" (list $ "RoleBinding/depot-controller-manager-extra") }}{{ $patched }}
{{- else if .Values.serviceAccounts.controllerManager.extraRules }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "{{ default (include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager"))
    .Values.serviceAccounts.controllerManager.name }}-extra"
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  name: {{ include "depot.json" (include "depot.text" (print
        (default (include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager"))
          .Values.serviceAccounts.controllerManager.name) "-extra")) }}
  apiGroup: rbac.authorization.k8s.io
  kind: Role
subjects:
  - name: {{ default (include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager"))
    .Values.serviceAccounts.controllerManager.name | quote }}
    namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
    kind: ServiceAccount
{{- end }}
