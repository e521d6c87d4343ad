# A patch with what the pods of both deployments share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: akin}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: akin
          image: akin
          env:
            # Without it each node would make a token of its own.
            - name: AKIN_TOKEN
              valueFrom:
                secretKeyRef: {name: akin, key: admin-token}
          ports:
            - {name: http, containerPort: 8470}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # Requests keep arriving until every proxy has heard that the pod is stopping.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/akin, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/akin, readOnly: true}
            - {name: data, mountPath: /var/lib/akin}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: akin}
        - name: secrets
          secret: {secretName: akin, defaultMode: 288} # 0440
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
