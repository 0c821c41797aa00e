# SPDX-License-Identifier: GPL-2.0-only
#
# Alert rules for "ibsteward links --metrics". On one node of each subnet, run this
# every few minutes, in the folder of node_exporter's textfile collector:
#
#   last=/var/lib/ibsteward/links.json
#   ibsteward links --metrics --since $last --save $last >links.new; mv links.new links.prom
#
# A run reports only what has changed since the last, so the alerts last an hour.
groups:
  - name: ibsteward-links
    rules:
      - alert: IbCableCritical
        expr: max_over_time(ibsteward_cable_health[1h]) == 2
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.node }}/{{ $labels.port }} <-> {{ $labels.peer }}/{{ $labels.peer_port }}: {{ $labels.cause }}"

      - alert: IbCableWarning
        expr: max_over_time(ibsteward_cable_health[1h]) == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }}/{{ $labels.port }} <-> {{ $labels.peer }}/{{ $labels.peer_port }}: {{ $labels.cause }}"

      - alert: IbSwitchTrouble
        expr: max_over_time(ibsteward_switch_health[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }}: {{ $labels.cause }}"

      - alert: IbSweepIncomplete
        expr: ibsteward_links_health == 3 or ibsteward_links_ports_read < ibsteward_links_ports
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: part of the subnet cannot be seen"

      - alert: IbSweepStale
        expr: time() - node_textfile_mtime_seconds{file=~".*links.prom"} > 1800
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: the subnet is no longer swept"
