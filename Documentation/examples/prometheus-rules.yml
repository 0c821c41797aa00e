# SPDX-License-Identifier: GPL-2.0-only
#
# Alert rules for the output of "ibsteward metrics".
groups:
  - name: ibsteward
    rules:
      # A host with only EFA or iWARP adapters loads the module, and never has a port.
      - alert: IbstewardDown
        expr: ibsteward_up == 0 or (ibsteward_ports == 0 and max_over_time(ibsteward_ports[30d]) > 0)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: no link is being watched"

      - alert: IbstewardStale
        expr: time() - node_textfile_mtime_seconds{file=~".*ibsteward.prom"} > 600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: the link metrics are no longer updated"

      - alert: IbPortGone
        expr: ibsteward_ports < max_over_time(ibsteward_ports[1d])
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }}: a port has disappeared"

      - alert: IbLinkCritical
        expr: ibsteward_health_finding == 2
        labels: { severity: critical }
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}:
            {{ or $labels.counter $labels.kind }} is critical

      - alert: IbLinkFlapped
        expr: ibsteward_health_finding{kind="flap"}
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has flapped"

      - alert: IbLinkNarrow
        expr: ibsteward_health_finding{kind="width"}
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has lost a lane"

      - alert: IbCountersBlind
        expr: ibsteward_health_finding{kind=~"saturated|unreadable"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}:
            errors go unseen, as a counter is {{ $labels.kind }}

      # One alert for the whole fabric: it is no node's fault.
      - alert: IbPortsWithoutSubnetManager
        expr: count((ibsteward_port_state == 2 or ibsteward_port_state == 3) and ibsteward_port_in_use == 1)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Ports that wait for a subnet manager: {{ $value }}"

      - alert: IbProfileNotHeld
        expr: ibsteward_health_finding{kind="profile"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}
            does not have the congestion settings of its profile

      - alert: IbNoticesAtRisk
        expr: >-
          ibsteward_subscriptions_active < ibsteward_subscriptions
          or increase(ibsteward_notices_forward_failures_total[15m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}
            may be missing notices, or failing to forward them
