# All that is not listed is refused. Put in the site's own namespaces and addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: akin
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: akin}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
      ports: [{port: http}]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
          podSelector: {matchLabels: {k8s-app: kube-dns}}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: nats}}
      ports: [{port: 4222}]
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: postgres}}
      ports: [{port: 5432}]
    # The archive. An OIDC provider needs a rule like it.
    - to:
        - ipBlock: {cidr: 192.0.2.10/32}
      ports: [{port: 443}]
