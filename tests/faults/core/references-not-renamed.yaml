# Right: with `release-names = true`, each field marked "ref" gets its target's new name, or the build warns.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: demo-level}
spec: {type: Exempt}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: demo-flow}
spec:
  priorityLevelConfiguration: {name: demo-level} # ref
---
apiVersion: v1
kind: ConfigMap
metadata: {name: demo-limits, namespace: demo-system}
data: {most: "3"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: demo-policy}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [podtemplates]}]
  validations: [{expression: "params.data.most == '3'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: demo-binding}
spec:
  policyName: demo-policy
  validationActions: [Deny]
  paramRef: {name: demo-limits, namespace: demo-system, parameterNotFoundAction: Deny} # ref
---
apiVersion: v1
kind: Secret
metadata: {name: demo-scrape, namespace: demo-system}
data: {token: ""}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: demo-monitor, namespace: demo-system}
spec:
  selector: {matchLabels: {app: demo}}
  endpoints:
    - port: one
      authorization:
        credentials: {name: demo-scrape, key: token} # ref
    - port: two
      basicAuth:
        username: {name: demo-scrape, key: token} # ref
        password: {name: demo-scrape, key: token} # ref
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: demo-fast}
driverName: disk.example.com
parameters: {speed: high}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: demo-data, namespace: demo-system}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  volumeAttributesClassName: demo-fast # ref
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: demo-device}
spec: {}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: demo-each, namespace: demo-system}
spec:
  spec:
    devices:
      requests: [{name: one, exactly: {deviceClassName: demo-device}}] # ref
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: demo-shared, namespace: demo-system}
spec: {}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: demo-urgent}
value: 1000
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: demo-quota, namespace: demo-system}
spec:
  hard: {pods: "9"}
  scopeSelector:
    matchExpressions: [{scopeName: PriorityClass, operator: In, values: [demo-urgent]}] # ref
---
apiVersion: v1
kind: Service
metadata: {name: demo-outside, namespace: demo-system}
spec: {ports: [{port: 80}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: demo-outside-one
  namespace: demo-system
  labels: {kubernetes.io/service-name: demo-outside} # ref
addressType: IPv4
endpoints: [{addresses: [192.0.2.1]}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: demo-scaler, namespace: demo-system}
spec:
  scaleTargetRef: {name: demo-manager} # ref
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-manager, namespace: demo-system}
spec:
  replicas: 1
  selector: {matchLabels: {app: demo}}
  template:
    metadata: {labels: {app: demo}}
    spec:
      containers: [{name: manager, image: "example.com/demo:v1.0.0"}]
      resourceClaims:
        - {name: each, resourceClaimTemplateName: demo-each} # ref
        - {name: shared, resourceClaimName: demo-shared} # ref
