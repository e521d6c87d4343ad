# The nodes that answer requests. pod.yaml holds the rest of their pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: akin-api
spec:
  replicas: 2
  selector:
    matchLabels: &labels {app.kubernetes.io/name: akin, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: akin
          args: [serve, --role, api, --log-json]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: akin-api
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: akin, app.kubernetes.io/component: api}
---
apiVersion: v1
kind: Service
metadata:
  name: akin
spec:
  selector: {app.kubernetes.io/name: akin, app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 8470, targetPort: http}
