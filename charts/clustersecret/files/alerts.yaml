groups:
  - name: clustersecret
    rules:
      - alert: ClusterSecretSyncFailing
        expr: >-
          max by (cluster, clustersecret) (clustersecret_ready) == 0
          unless on (cluster, clustersecret) (clustersecret_ready_reason{reason=~"Suspended|WaitingForTrust|DataRejected|Halted|Undone|RevisionLost"}
          or (clustersecret_ready_reason{reason="RollingOut"} unless on (cluster, clustersecret) clustersecret_copies_failed > 0))
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A ClusterSecret is not Ready.
          description: >-
            Some selected namespace does not hold the wanted data.
            `kubectl describe clustersecret {{ $labels.clustersecret }}` says why.
      - alert: ClusterSecretDataRejected
        expr: max by (cluster, clustersecret) (clustersecret_ready_reason{reason="DataRejected"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: A ClusterSecret's new data is broken, and is held back.
          description: >-
            The copies keep their last data, and a new namespace gets none.
            `kubectl describe clustersecret {{ $labels.clustersecret }}` says what to mend.
      - alert: ClusterSecretRolloutStopped
        expr: max by (cluster, clustersecret) (clustersecret_ready_reason{reason=~"Halted|Undone|RevisionLost"})
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: A ClusterSecret's new data has not reached every stage, and will not without help.
          description: >-
            Its rollout has halted, was undone, or has lost a stored revision.
            `kubectl describe clustersecret {{ $labels.clustersecret }}` says why.
      - alert: ClusterSecretApprovalForgotten
        expr: max by (cluster, clustersecret) (clustersecret_rollout_waiting{waiting_for=~"Approval|Evidence"})
        for: 24h
        labels:
          severity: warning
        annotations:
          summary: A stage has waited a day for a person.
          description: >-
            Later stages still have the older value.
            `kubectl clustersecret rollout status {{ $labels.clustersecret }}` says what to approve.
      - alert: ClusterSecretRolloutNeverEnds
        expr: max by (cluster, clustersecret) (clustersecret_rollout_superseded) >= 3
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Newer data keeps starting a rollout again.
          description: >-
            Its last stage gets nothing new. Change the source less often, or shorten the stages' waits.
            See `kubectl clustersecret rollout history {{ $labels.clustersecret }}`.
      - alert: ClusterSecretConsumersStale
        expr: >-
          max by (cluster, clustersecret) (clustersecret_consumers_stale) > 0
          unless on (cluster, clustersecret) clustersecret_rollout_waiting{waiting_for!="Restarts"}
        for: 24h
        labels:
          severity: warning
        annotations:
          summary: Pods have held an older value for a day.
          description: >-
            The old credential is still in use. `kubectl clustersecret holders {{ $labels.clustersecret }}` lists them.
      # A short-lived certificate is always within a week of its end, so its time in the copies counts too.
      - alert: ClusterSecretCopiesExpiring
        expr: >-
          max by (cluster, clustersecret) (clustersecret_certificates_expire_timestamp_seconds - time()
          < clamp_max((clustersecret_certificates_expire_timestamp_seconds - clustersecret_data_changed_timestamp_seconds) / 4, 7 * 24 * 3600))
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: A certificate in a ClusterSecret's copies is about to expire.
          description: >-
            Renew it in the source. If that is done, `kubectl describe clustersecret {{ $labels.clustersecret }}` says what holds it back.
      - alert: ClusterSecretRenewalHeldBack
        expr: >-
          max by (cluster, clustersecret) (clustersecret_certificates_expire_timestamp_seconds - time() < 30 * 24 * 3600)
          and on (cluster, clustersecret) clustersecret_ready_reason{reason=~"WaitingForTrust|RollingOut|Halted|Undone"}
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A certificate expires within 30 days, and its successor waits for trust or for a stage.
          description: >-
            `kubectl describe clustersecret {{ $labels.clustersecret }}` says what it waits for.
      - alert: ClusterSecretTrustNeverComes
        expr: max by (cluster, clustersecret) (clustersecret_ready_reason{reason="WaitingForTrust"})
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: A new certificate has waited for hours until its root is trusted.
          description: >-
            The copies keep the old one, and a new namespace gets none.
            `kubectl describe clustersecret {{ $labels.clustersecret }}` says what it waits for.
      - alert: ClusterSecretRemoteUnreachable
        expr: min by (cluster, remote) (clustersecret_remote_up) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A source in another cluster cannot be read.
          description: >-
            Changes in {{ $labels.remote }} do not reach the copies, which keep their values.
            The ClusterSecrets with the reason SourceUnreachable say why.
      - alert: ClusterSecretRestartFailing
        expr: max by (cluster, clustersecret) (clustersecret_restarts_failed) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A workload has not come up with a ClusterSecret's new data.
          description: >-
            Its restart was refused or has timed out. `kubectl describe clustersecret {{ $labels.clustersecret }}` names it.
      - alert: ClusterSecretCopiesLost
        expr: >-
          max by (cluster, clustersecret) (clustersecret_copies_held) == 0
          and on (cluster, clustersecret) max_over_time(clustersecret_copies_held[6h]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A ClusterSecret has lost all its copies.
          description: >-
            No namespace holds {{ $labels.clustersecret }} any more. Check its selection and its sources.
      # A process that is gone has no series, so the last day's series say where one should be.
      - alert: ClusterSecretNoLeader
        expr: >-
          (max by (cluster) (max_over_time(clustersecret_build_info[1d])) unless on (cluster) clustersecret_leader == 1)
          or absent_over_time(clustersecret_build_info[1d])
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No ClusterSecret controller is leading.
          description: No copy is being written, and namespaces that hold one cannot finish their deletion.
      # A webhook of version 0.1.0 does not say whether it is ready, so its certificate's series stands in.
      - alert: ClusterSecretWebhookDown
        expr: >-
          max by (cluster) (max_over_time(clustersecret_build_info[1d]))
          unless on (cluster) (clustersecret_webhook_ready == 1
          or (clustersecret_certificate_expiry_timestamp_seconds unless on (cluster) clustersecret_webhook_ready))
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No ClusterSecret webhook is ready.
          description: >-
            ClusterSecrets cannot be created or edited, and new ServiceAccounts get their pull secrets late.
      - alert: ClusterSecretNamespaceStuck
        expr: max by (cluster) (clustersecret_stuck_namespaces) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A terminating namespace is held by the ClusterSecret finalizer.
          description: >-
            `kubectl get events -n default --field-selector reason=FinalizerStuck` names the namespace and the cause.
      - alert: ClusterSecretWatchStale
        expr: clustersecret_watch_up == 0 or clustersecret_watch_age_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A ClusterSecret process is not hearing from the API server.
          description: The watch of {{ $labels.resource }} in {{ $labels.pod }} is down or silent, so changes are missed.
      - alert: ClusterSecretCertificateExpiring
        expr: clustersecret_certificate_expiry_timestamp_seconds - time() < 7 * 24 * 3600
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The ClusterSecret webhook's certificate expires within a week.
          description: >-
            {{ $labels.pod }} has not got a renewed certificate. Once it expires, ClusterSecrets cannot be
            created or edited.
