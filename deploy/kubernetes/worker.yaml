# The nodes that fetch, tag, report and train. pod.yaml holds the rest of their pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: akin-worker
spec:
  replicas: 2
  selector:
    matchLabels: &labels {app.kubernetes.io/name: akin, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: akin
          args: [serve, --role, worker, --log-json]
          resources:
            requests: {cpu: "2", memory: 2Gi}
            # Room to train on the most images that a model takes; see docs/performance.md.
            limits: {memory: 4Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: akin-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: akin, app.kubernetes.io/component: worker}
