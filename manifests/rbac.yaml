apiVersion: v1
kind: ServiceAccount
metadata:
  name: parcel-controller-manager
  namespace: parcel-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: parcel-manager
rules:
- apiGroups: [parcel.example.com]
  resources: [depots, depots/status, routes]
  verbs: [get, list, patch, update, watch]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [create, delete, get, list, patch, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: parcel-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: parcel-manager
subjects:
- kind: ServiceAccount
  name: parcel-controller-manager
  namespace: parcel-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: parcel-leader-election
  namespace: parcel-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create, get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: parcel-leader-election
  namespace: parcel-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: parcel-leader-election
subjects:
- kind: ServiceAccount
  name: parcel-controller-manager
  namespace: parcel-system
