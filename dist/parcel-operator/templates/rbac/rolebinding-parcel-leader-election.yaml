{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: parcel-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: parcel-leader-election
subjects:
  - kind: ServiceAccount
    name: parcel-controller-manager
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
