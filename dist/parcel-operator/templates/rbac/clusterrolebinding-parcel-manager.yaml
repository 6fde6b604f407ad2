{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: parcel-manager
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: parcel-manager
subjects:
  - kind: ServiceAccount
    name: parcel-controller-manager
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
