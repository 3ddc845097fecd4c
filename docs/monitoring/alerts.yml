# Prometheus alerting rules. docs/operations.md says what to do about each.
groups:
  - name: redis-lock
    rules:
      - alert: RedisLockLost
        expr: sum by (job) (increase(redis_lock_losses_total[10m])) > 0
        labels:
          severity: critical
        annotations:
          summary: A lease of {{ $labels.job }} ended before its work did
          description: Someone else may have held the lock meanwhile. The instance's log names the lock.

      - alert: RedisLockUnavailable
        expr: sum by (job) (rate(redis_lock_wait_seconds_count{outcome="unavailable"}[2m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} cannot take locks"
          description: Redis is out of reach, refuses the lock's commands, or lacks the replicas that must acknowledge.

      - alert: RedisLockRenewalsFailing
        expr: sum by (job) (rate(redis_lock_renewal_failures_total[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job }} keeps failing to renew leases"
          description: A lease is lost when no renewal succeeds for one ttl.

      # Scheduled jobs that skip a busy lock count as busy, so this goes by the time spent in vain.
      - alert: RedisLockWaitsTimingOut
        expr: sum by (job, group) (rate(redis_lock_wait_seconds_sum{outcome="busy"}[5m])) > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Callers of {{ $labels.job }} wait for locks of group {{ $labels.group }} that they do not get
          description: A holder may be stuck. /actuator/redislocks shows which names are waited for.

      - alert: RedisLockWaitersPilingUp
        expr: max by (job) (redis_lock_waiters) > 100
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: An instance of {{ $labels.job }} has {{ $value }} callers waiting for locks
          description: Work arrives faster than its locks let it through.
