# Prometheus alert rules for programs on acton-rts. The thresholds are starting points.
groups:
  - name: acton-rts
    rules:
      - alert: ActonNearMemoryCeiling
        expr: acton_gc_heap_live_bytes / (acton_gc_heap_ceiling_bytes > 0) > 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Live data of {{ $labels.instance }} is near its heap's ceiling"
          description: Raise the memory limit, or look for a leak with a heap census.

      - alert: ActonShortOfMemory
        expr: rate(acton_gc_pacer_decisions_total{rule="floor"}[5m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is short of memory and collects very often"
          description: The heap will pass its ceiling if live data grows further.

      - alert: ActonCollectorCostly
        expr: >
          rate(acton_gc_cpu_time_seconds_total[5m]) / rate(process_cpu_time_seconds_total[5m]) > 0.3
          and rate(acton_gc_cpu_time_seconds_total[5m]) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} spends over 30% of its CPU time collecting"
          description: Raise GC_ALLOC_BUDGET_PERCENT, or the memory limit if that binds.

      - alert: ActonLongPauses
        expr: avg_over_time(acton_gc_mutator_utilization_ratio{window="100ms"}[5m]) < 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Pauses of {{ $labels.instance }} keep taking nearly all of 100 ms"
          description: Try incremental collection, with GC_ENABLE_INCREMENTAL=1.

      - alert: ActonBacklogGrowing
        expr: acton_mailbox_backlog > 10000 and deriv(acton_mailbox_backlog[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Messages pile up in {{ $labels.instance }}"
          description: "`acton-rts top` names the class of the actor with the longest mailbox."

      - alert: ActonWorkerStuck
        expr: >
          rate(acton_worker_busy_time_seconds_total[2m]) > 0.95
          and rate(acton_worker_steps_total[2m]) == 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "Worker {{ $labels.worker }} of {{ $labels.instance }} is stuck in one step"
          description: A step loops or blocks. Actors pinned to that worker, and their I/O, wait.

      - alert: ActonUnhandledExceptions
        expr: increase(acton_exceptions_unhandled_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "An actor of {{ $labels.instance }} failed with an unhandled exception"
          description: The program's stderr names the actor and the exception.
