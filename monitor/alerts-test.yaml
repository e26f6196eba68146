# For promtool test rules. Each case shows its alert still quiet, and then firing.
rule_files: [alerts.yaml]
tests:
  - name: one ready controller is enough, and a ready agent is not
    interval: 1m
    input_series:
      - {series: 'ebb_build_info{instance="a", component="agent"}', values: 1x30}
      - {series: 'ebb_ready{instance="a"}', values: 1x30}
      - {series: 'ebb_build_info{instance="c0", component="controller"}', values: 1x30}
      - {series: 'ebb_ready{instance="c0"}', values: 0x30}
      - {series: 'ebb_build_info{instance="c1", component="controller"}', values: 1x10 stale}
      - {series: 'ebb_ready{instance="c1"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: EbbNoController, eval_time: 15m}
      - alertname: EbbNoController
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No Ebb controller is ready, or none is scraped. Agents keep their totals while they have room."}

  - name: a slow start is no fault, and a target with no pod goes by its address
    interval: 1m
    input_series:
      - {series: 'ebb_ready{pod="slow"}', values: 0x10 1x20}
      - {series: 'ebb_ready{instance="host:9447"}', values: 0x30}
    alert_rule_test:
      - {alertname: EbbNotReady, eval_time: 14m}
      - alertname: EbbNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "host:9447"}
            exp_annotations: {summary: "host:9447 is not ready. Its /readyz says why."}

  - name: a node that joins is given time
    interval: 1m
    input_series:
      - {series: 'ebb_controller_nodes{state="covered"}', values: 9x40}
      - {series: 'ebb_controller_nodes{state="uncovered"}', values: 1x8 0 2x30}
    alert_rule_test:
      - {alertname: EbbNodesUncovered, eval_time: 24m}
      - alertname: EbbNodesUncovered
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, state: uncovered}
            exp_annotations: {summary: "No agent vouches for 2 node(s), so their workloads are UNKNOWN. ebb idle names them."}

  - name: one replica is enough for an agent
    interval: 1m
    input_series:
      - {series: 'ebb_agent_controllers{pod="a", state="connected"}', values: 1x9 0x10}
      - {series: 'ebb_agent_controllers{pod="a", state="disconnected"}', values: 1x9 2x10}
      - {series: 'ebb_agent_controllers{pod="b", state="disconnected"}', values: 0x20}
    alert_rule_test:
      - {alertname: EbbAgentDisconnected, eval_time: 14m}
      - alertname: EbbAgentDisconnected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, pod: a, state: connected}
            exp_annotations: {summary: "a reaches no controller. Its log says why."}

  - name: refusals count only if they go on
    interval: 1m
    input_series:
      - {series: 'ebb_agent_report_failures_total{pod="restarted", reason="rejected"}', values: 0 3x20}
      - {series: 'ebb_agent_report_failures_total{pod="a", reason="failed"}', values: 0+20x20}
      - {series: 'ebb_agent_report_failures_total{pod="a", reason="rejected"}', values: 0+20x20}
    alert_rule_test:
      - {alertname: EbbReportsRejected, eval_time: 10m}
      - alertname: EbbReportsRejected
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, pod: a, reason: rejected}
            exp_annotations: {summary: "A controller keeps refusing a. The agent's log says why."}

  - name: reports are slow once over a tenth take more than a second
    interval: 1m
    input_series:
      - {series: 'ebb_agent_report_duration_seconds_bucket{le="1.0"}', values: 0+57x20 1170+30x30}
      - {series: 'ebb_agent_report_duration_seconds_bucket{le="5.0"}', values: 0+60x51}
      - {series: 'ebb_agent_report_duration_seconds_bucket{le="+Inf"}', values: 0+60x51}
    alert_rule_test:
      - {alertname: EbbReportsSlow, eval_time: 30m}
      - alertname: EbbReportsSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Reports take over a second; at about four, workloads turn UNKNOWN. Give the controllers more CPU."}

  - name: one loss is told at once, but folding is none
    interval: 1m
    input_series:
      - {series: 'ebb_agent_losses_total{pod="a", reason="folded"}', values: 0+5x20}
      - {series: 'ebb_agent_losses_total{pod="a", reason="lost"}', values: 0x9 1x10}
    alert_rule_test:
      - {alertname: EbbTrafficLost, eval_time: 9m}
      - alertname: EbbTrafficLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, pod: a, reason: lost}
            exp_annotations: {summary: "a lost counts, which restarts idle timers. Raise --max-edges."}

  - name: a burst of folding passes
    interval: 1m
    input_series:
      - {series: 'ebb_agent_losses_total{pod="burst", reason="folded"}', values: 0 900x40}
      - {series: 'ebb_agent_losses_total{pod="a", reason="folded"}', values: 0+5x40}
    alert_rule_test:
      - {alertname: EbbAddressesFolded, eval_time: 30m}
      - alertname: EbbAddressesFolded
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: info, pod: a, reason: folded}
            exp_annotations: {summary: "a folds remote addresses together. Raise --max-edges."}

  - name: a map that fills and is cut back stays nearly full
    interval: 1m
    input_series:
      - {series: 'ebb_table_entries{pod="c", table="map"}', values: 80x9 91+1x9 90+1x9}
      - {series: 'ebb_table_capacity_entries{pod="c", table="map"}', values: 100x30}
      - {series: 'ebb_table_entries{pod="a", table="kernel"}', values: 99x30}
      - {series: 'ebb_table_capacity_entries{pod="a", table="kernel"}', values: 100x30}
    alert_rule_test:
      - {alertname: EbbMapNearlyFull, eval_time: 24m}
      - alertname: EbbMapNearlyFull
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, pod: c, table: map}
            exp_annotations: {summary: "The map of c is nearly full. Raise its memory, or shorten --retention."}

  - name: one failed write passes
    interval: 1m
    input_series:
      - {series: 'ebb_controller_store_failing{pod="c"}', values: 1 0x8 1x10}
    alert_rule_test:
      - {alertname: EbbStoreFailing, eval_time: 14m}
      - alertname: EbbStoreFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, pod: c}
            exp_annotations: {summary: "c can't write its store. Check its volume."}

  - name: shedding through a peak passes
    interval: 1m
    input_series:
      - {series: 'ebb_shedding{pod="c"}', values: 1x8 0 1x20}
    alert_rule_test:
      - {alertname: EbbShedding, eval_time: 24m}
      - alertname: EbbShedding
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, pod: c}
            exp_annotations: {summary: "c stays above its CPU threshold, and sheds load."}
  - name: a long sleep is no fault, and nor are many short wakes
    interval: 1m
    input_series:
      - {series: 'ebb_controller_longest_phase_seconds{pod="c0", phase="Asleep"}', values: 9000+60x20}
      - {series: 'ebb_controller_longest_phase_seconds{pod="c0", phase="Stopping"}', values: 20x20}
      - {series: 'ebb_controller_longest_phase_seconds{pod="c0", phase="Waking"}', values: 0+60x20}
      - {series: 'ebb_controller_longest_phase_seconds{pod="c1", phase="Waking"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: EbbRuleStuck, eval_time: 10m}
      - alertname: EbbRuleStuck
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, phase: Waking}
            exp_annotations: {summary: "A rule has been Waking for over 10 minutes. ebb rules names it, and says what it waits for."}

  - name: a workload does not come up after a wake
    interval: 1m
    input_series:
      - {series: 'ebb_controller_failed_wakes{pod="ebb-controller-0"}', values: 0 1x10}
    alert_rule_test:
      - {alertname: EbbWakeFailed, eval_time: 5m}
      - alertname: EbbWakeFailed
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A workload has not come up since its rule woke it. ebb rules names it, and says why."}
