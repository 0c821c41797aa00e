# SPDX-License-Identifier: GPL-2.0-only
#
# promtool test rules prometheus-rules-test.yml
rule_files: [ prometheus-rules.yml, links-rules.yml ]
evaluation_interval: 1m

tests:
  - name: nodes
    interval: 1m
    input_series:
      - { series: 'ibsteward_up{instance="n1"}', values: 1+0x30 }
      - { series: 'ibsteward_up{instance="n2"}', values: 0+0x30 }
      - { series: 'ibsteward_ports{instance="n1"}', values: 2+0x9 1+0x20 }
      - series: 'node_textfile_mtime_seconds{instance="n1",file="ibsteward.prom"}'
        values: 0+60x10 600+0x19
    alert_rule_test:
      - { eval_time: 4m, alertname: IbstewardDown }
      - eval_time: 6m
        alertname: IbstewardDown
        exp_alerts:
          - exp_labels: { instance: n2, severity: warning }
            exp_annotations: { summary: "n2: no link is being watched" }
      - { eval_time: 14m, alertname: IbPortGone }
      - eval_time: 16m
        alertname: IbPortGone
        exp_alerts:
          - exp_labels: { instance: n1, severity: critical }
            exp_annotations: { summary: "n1: a port has disappeared" }
      - { eval_time: 19m, alertname: IbstewardStale }
      - eval_time: 22m
        alertname: IbstewardStale
        exp_alerts:
          - exp_labels: { instance: n1, file: ibsteward.prom, severity: warning }
            exp_annotations: { summary: "n1: the link metrics are no longer updated" }

  - name: files that are gone
    interval: 1m
    input_series:
      - { series: 'up{instance="n1"}', values: 1+0x60 }
      - { series: 'ibsteward_up{instance="n1"}', values: 1+0x9 stale _x29 1+0x20 }
      - { series: 'ibsteward_links_health{instance="n1"}', values: 2+0x9 stale _x29 0+0x20 }
      - { series: 'up{instance="off"}', values: 1+0x9 0+0x50 }
      - { series: 'ibsteward_up{instance="off"}', values: 1+0x9 stale }
    alert_rule_test:
      - { eval_time: 20m, alertname: IbstewardSilent }
      - eval_time: 30m
        alertname: IbstewardSilent
        exp_alerts:
          - exp_labels: { instance: n1, severity: warning }
            exp_annotations: { summary: "n1: the link metrics have vanished" }
      - eval_time: 30m
        alertname: IbSweepSilent
        exp_alerts:
          - exp_labels: { instance: n1, severity: warning }
            exp_annotations: { summary: "n1: the result of the sweep has vanished" }
      - { eval_time: 45m, alertname: IbstewardSilent }
      - { eval_time: 45m, alertname: IbSweepSilent }

  - name: hosts without ports
    interval: 1m
    input_series:
      - { series: 'ibsteward_up{instance="efa"}', values: 1+0x30 }
      - { series: 'ibsteward_ports{instance="efa"}', values: 0+0x30 }
      - { series: 'ibsteward_up{instance="n1"}', values: 1+0x30 }
      - { series: 'ibsteward_ports{instance="n1"}', values: 1+0x9 0+0x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: IbstewardDown }
      - eval_time: 20m
        alertname: IbstewardDown
        exp_alerts:
          - exp_labels: { instance: n1, severity: warning }
            exp_annotations: { summary: "n1: no link is being watched" }

  - name: lost lane
    interval: 1m
    input_series:
      - series: 'ibsteward_health_finding{instance="n1",device="d",port="1",kind="width"}'
        values: 1 1
    alert_rule_test:
      - eval_time: 1m
        alertname: IbLinkNarrow
        exp_alerts:
          - exp_labels: { instance: n1, device: d, port: 1, kind: width, severity: warning }
            exp_annotations: { summary: n1 d/1 has lost a lane }

  - name: findings
    interval: 1m
    input_series:
      - series: 'ibsteward_health_finding{instance="n1",device="d",port="1",counter="link_downs",kind="flap"}'
        values: 1 1 stale
      - series: 'ibsteward_health_finding{instance="n1",device="d",port="1",counter="link_downs",kind="threshold"}'
        values: _ _ 2 2 stale
      - series: 'ibsteward_health_finding{instance="n2",device="d",port="1",kind="unreadable"}'
        values: 3+0x20
      - series: 'ibsteward_health_finding{instance="n3",device="d",port="1",kind="profile"}'
        values: 1+0x20
    alert_rule_test:
      - { eval_time: 1m, alertname: IbLinkCritical }
      - eval_time: 1m
        alertname: IbLinkFlapped
        exp_alerts:
          - exp_labels: { instance: n1, device: d, port: 1, counter: link_downs, kind: flap, severity: warning }
            exp_annotations: { summary: n1 d/1 has flapped }
      - eval_time: 3m
        alertname: IbLinkCritical
        exp_alerts:
          - exp_labels: { instance: n1, device: d, port: 1, counter: link_downs, kind: threshold, severity: critical }
            exp_annotations: { summary: "n1 d/1: link_downs is critical" }
      - { eval_time: 5m, alertname: IbLinkCritical }
      - { eval_time: 14m, alertname: IbCountersBlind }
      - eval_time: 16m
        alertname: IbCountersBlind
        exp_alerts:
          - exp_labels: { instance: n2, device: d, port: 1, kind: unreadable, severity: warning }
            exp_annotations: { summary: "n2 d/1: errors go unseen, as a counter is unreadable" }
      - eval_time: 16m
        alertname: IbProfileNotHeld
        exp_alerts:
          - exp_labels: { instance: n3, device: d, port: 1, kind: profile, severity: warning }
            exp_annotations: { summary: n3 d/1 does not have the congestion settings of its profile }

  - name: subnet manager
    interval: 1m
    input_series:
      - { series: 'ibsteward_port_state{instance="n1"}', values: 2+0x10 }
      - { series: 'ibsteward_port_state{instance="n2"}', values: 3+0x10 }
      - { series: 'ibsteward_port_state{instance="n3"}', values: 2+0x10 }
      - { series: 'ibsteward_port_in_use{instance="n1"}', values: 1+0x10 }
      - { series: 'ibsteward_port_in_use{instance="n2"}', values: 1+0x10 }
      - { series: 'ibsteward_port_in_use{instance="n3"}', values: 0+0x10 }
      - { series: 'ibsteward_subscriptions{instance="n1",device="d",port="1"}', values: 2+0x10 }
      - { series: 'ibsteward_subscriptions_active{instance="n1",device="d",port="1"}', values: 2 2 1+0x8 }
    alert_rule_test:
      - eval_time: 6m
        alertname: IbPortsWithoutSubnetManager
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Ports that wait for a subnet manager: 2" }
      - { eval_time: 6m, alertname: IbNoticesAtRisk }
      - eval_time: 8m
        alertname: IbNoticesAtRisk
        exp_alerts:
          - exp_labels: { instance: n1, device: d, port: 1, severity: warning }
            exp_annotations: { summary: "n1 d/1 may be missing notices, or failing to forward them" }

  - name: both ends
    interval: 1m
    input_series:
      - series: 'ibsteward_health_finding{instance="n1",device="d",port="1",counter="symbol_errors",kind="threshold",end="far"}'
        values: 2 2
      - series: 'ibsteward_peer_info{instance="n1",device="d",port="1",peer="leaf3/17",state="ok"}'
        values: 1+0x40
      - series: 'ibsteward_health_finding{instance="n2",device="d",port="1",counter="fec_uncorrectable",kind="threshold"}'
        values: 1 1
      - { series: 'ibsteward_peer_info{instance="n3",device="d",port="1",state="silent"}', values: 1+0x40 }
    alert_rule_test:
      - eval_time: 1m
        alertname: IbLinkCritical
        exp_alerts:
          - exp_labels: { instance: n1, device: d, port: 1, counter: symbol_errors, kind: threshold, end: far, peer: leaf3/17, severity: critical }
            exp_annotations: { summary: "n1 d/1: symbol_errors is critical at the far end; cable to leaf3/17" }
      - eval_time: 1m
        alertname: IbLinkWearing
        exp_alerts:
          - exp_labels: { instance: n2, device: d, port: 1, counter: fec_uncorrectable, kind: threshold, severity: warning }
            exp_annotations: { summary: n2 d/1 is wearing out }
      - { eval_time: 29m, alertname: IbFarEndsUnread }
      - eval_time: 31m
        alertname: IbFarEndsUnread
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Cables that are judged from one end only: 1" }

  - name: after a boot
    interval: 1m
    input_series:
      - { series: 'ibsteward_port_vanished{instance="n1",device="d",port="1"}', values: 1 1 2+0x20 }
      - { series: 'ibsteward_config_failures{instance="n1"}', values: 1+0x20 }
      - { series: 'ibsteward_config_failures{instance="n2"}', values: 0+0x20 }
      - { series: 'ibsteward_port_sm_absent{instance="n1"}', values: 1+0x20 }
      - { series: 'ibsteward_port_sm_absent{instance="n2"}', values: 0+0x20 }
      - { series: 'ibsteward_port_in_use{instance="n1"}', values: 1+0x20 }
      - { series: 'ibsteward_port_in_use{instance="n2"}', values: 1+0x20 }
    alert_rule_test:
      - { eval_time: 1m, alertname: IbAdapterVanished }
      - eval_time: 3m
        alertname: IbAdapterVanished
        exp_alerts:
          - exp_labels: { instance: n1, device: d, port: 1, severity: critical }
            exp_annotations: { summary: "n1 d/1: its adapter has vanished" }
      - eval_time: 6m
        alertname: IbSubnetManagerAbsent
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Ports that get no sign of life from a subnet manager: 1" }
      - eval_time: 16m
        alertname: IbBootConfNotInForce
        exp_alerts:
          - exp_labels: { instance: n1, severity: warning }
            exp_annotations: { summary: "n1: a line of boot.conf is not in force" }

  - name: evidence
    interval: 1m
    input_series:
      - { series: 'ibsteward_health_finding{instance="n1",device="a",kind="unsaved"}', values: 1+0x30 }
      - { series: 'ibsteward_health_finding{instance="n1",device="b",kind="unsaved"}', values: 1+0x30 }
    alert_rule_test:
      - { eval_time: 14m, alertname: IbEvidenceUnsaved }
      - eval_time: 16m
        alertname: IbEvidenceUnsaved
        exp_alerts:
          - exp_labels: { instance: n1, severity: warning }
            exp_annotations: { summary: "n1: a reboot would lose what was found on its links" }
