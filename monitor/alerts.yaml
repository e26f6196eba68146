# Prometheus alert rules for Ebb. docs/operations.md describes the metrics.
groups:
  - name: ebb
    rules:
      - alert: EbbNoController
        expr: absent(ebb_ready == 1 and on (job, instance) ebb_build_info{component="controller"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Ebb controller is ready, or none is scraped. Agents keep their totals while they have room.
      - alert: EbbNotReady
        expr: ebb_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} is not ready. Its /readyz says why."
      - alert: EbbNodesUncovered
        expr: ebb_controller_nodes{state="uncovered"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "No agent vouches for {{ $value }} node(s), so their workloads are UNKNOWN. ebb idle names them."
      - alert: EbbAgentDisconnected
        expr: ebb_agent_controllers{state="connected"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} reaches no controller. Its log says why."
      - alert: EbbReportsRejected
        # An agent that restarts may be refused for a few seconds.
        expr: increase(ebb_agent_report_failures_total{reason="rejected"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A controller keeps refusing {{ or $labels.pod $labels.instance }}. The agent's log says why."
      - alert: EbbReportsSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(ebb_agent_report_duration_seconds_bucket[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Reports take over a second; at about four, workloads turn UNKNOWN. Give the controllers more CPU.
      - alert: EbbTrafficLost
        expr: increase(ebb_agent_losses_total{reason=~"lost|evicted"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} lost counts, which restarts idle timers. Raise --max-edges."
      - alert: EbbAddressesFolded
        expr: increase(ebb_agent_losses_total{reason="folded"}[10m]) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} folds remote addresses together. Raise --max-edges."
      - alert: EbbMapNearlyFull
        # A full map is cut back to nine tenths.
        expr: ebb_table_entries{table="map"} / ebb_table_capacity_entries{table="map"} > 0.85
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The map of {{ or $labels.pod $labels.instance }} is nearly full. Raise its memory, or shorten --retention."
      - alert: EbbStoreFailing
        expr: ebb_controller_store_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} can't write its store. Check its volume."
      - alert: EbbShedding
        expr: ebb_shedding == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.pod $labels.instance }} stays above its CPU threshold, and sheds load."
      - alert: EbbRuleStuck
        # It names no rule, so that it also works where the metrics name none.
        expr: max by (phase) (ebb_controller_longest_phase_seconds{phase=~"Stopping|Waking"}) > 600
        labels: {severity: warning}
        annotations:
          summary: "A rule has been {{ $labels.phase }} for over 10 minutes. ebb rules names it, and says what it waits for."
      - alert: EbbWakeFailed
        expr: max(ebb_controller_failed_wakes) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A workload has not come up since its rule woke it. ebb rules names it, and says why."
