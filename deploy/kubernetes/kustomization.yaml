# Akin on many machines. NATS, PostgreSQL, the secret and an ingress are the site's own: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: akin

resources: [namespace.yaml, api.yaml, worker.yaml, network-policy.yaml]

labels:
  - pairs: {app.kubernetes.io/name: akin}

patches:
  - path: pod.yaml
    target: {kind: Deployment}

# The map's name carries a hash of the file, so that a change restarts the pods.
configMapGenerator:
  - name: akin
    files: [akin.toml]

# No image is published. Build deploy/container/Dockerfile, push it, and name it here.
images:
  - {name: akin, newName: registry.example.com/akin, newTag: 0.1.0}
