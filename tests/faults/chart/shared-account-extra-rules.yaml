# Right: the account demo-shared gets the extraRules of both, if both are given that name.
apiVersion: v1
kind: ServiceAccount
metadata: {name: demo-web, namespace: demo-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: demo-db, namespace: demo-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: demo-reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: demo-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: demo-reader}
subjects:
- {kind: ServiceAccount, name: demo-web, namespace: demo-system}
- {kind: ServiceAccount, name: demo-db, namespace: demo-system}
