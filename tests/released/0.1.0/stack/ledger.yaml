apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: harbour-ledger, namespace: harbour}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
