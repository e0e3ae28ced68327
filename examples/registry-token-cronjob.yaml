# Renews the token that pull-secret-from-a-token.yaml reads, and waits until the copies have it.
# The image is a placeholder. Build one with a POSIX shell, kubectl, Java 17 or later, the plugin,
# and a program fetch-token that prints a new token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: registry-token
  namespace: credentials
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: registry-token
  namespace: credentials
rules:
  # A server-side apply names the Secret in its URL, so even create can be limited to one name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [registry-token]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: registry-token
  namespace: credentials
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: registry-token}
subjects:
  - {kind: ServiceAccount, name: registry-token, namespace: credentials}
---
# For rollout status. A ClusterSecret is cluster-scoped, so a Role cannot grant this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cloud-registry-status
rules:
  - apiGroups: [clustersecret.io]
    resources: [clustersecrets]
    resourceNames: [cloud-registry]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cloud-registry-status
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cloud-registry-status}
subjects:
  - {kind: ServiceAccount, name: registry-token, namespace: credentials}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: registry-token
  namespace: credentials
spec:
  # Choose a period well below the token's lifetime, so that one failed run does no harm.
  schedule: "0 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 1200
      template:
        spec:
          serviceAccountName: registry-token
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: renew
              image: registry.example.com/platform/renew-token:1
              command:
                - /bin/sh
                - -ec
                - |
                  fetch-token > token
                  kubectl -n credentials create secret generic registry-token --from-file=token --dry-run=client -o yaml |
                    kubectl apply --server-side --force-conflicts -f -
                  kubectl clustersecret rollout status cloud-registry --timeout=5m
              workingDir: /tmp
              env:
                - {name: HOME, value: /tmp} # kubectl keeps a cache there
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            # In memory, because the token passes through it.
            - name: tmp
              emptyDir: {medium: Memory, sizeLimit: 64Mi}
