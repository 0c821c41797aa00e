# SPDX-License-Identifier: GPL-2.0-only
#
# Alert rules for the output of "ibsteward metrics", with or without --brief.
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

      # A run that fails removes its file, which also ends every other alert of that node.
      - alert: IbstewardSilent
        expr: (max_over_time(ibsteward_up[1d]) unless ibsteward_up) and on (instance) up == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: the link metrics have vanished"

      - alert: IbPortGone
        expr: ibsteward_ports < max_over_time(ibsteward_ports[1d])
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }}: a port has disappeared"

      # Unlike the one above, this also fires after a reboot, however much later.
      - alert: IbAdapterVanished
        expr: ibsteward_port_vanished == 2
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}: its adapter has vanished"

      - alert: IbLinkCritical
        expr: >-
          (ibsteward_health_finding == 2) * on (instance, device, port) group_left (peer) ibsteward_peer_info
          or (ibsteward_health_finding == 2) unless on (instance, device, port) ibsteward_peer_info
        labels: { severity: critical }
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}:
            {{ or $labels.counter $labels.kind }} is critical
            {{- if $labels.end }} at the far end{{ end }}
            {{- with $labels.peer }}; cable to {{ . }}{{ end }}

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

      - alert: IbLinkWearing
        expr: ibsteward_health_finding{counter="fec_uncorrectable",kind="threshold"}
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is wearing out"

      - alert: IbBootConfNotInForce
        expr: ibsteward_config_failures > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: a line of boot.conf is not in force"

      - alert: IbEvidenceUnsaved
        expr: count by (instance) (ibsteward_health_finding{kind="unsaved"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: a reboot would lose what was found on its links"

      # One alert each for the whole fabric: these are no node's fault.
      - alert: IbFarEndsUnread
        expr: count(ibsteward_peer_info{state=~"no_sa|hidden|silent"})
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Cables that are judged from one end only: {{ $value }}"

      - alert: IbSubnetManagerAbsent
        expr: count(ibsteward_port_sm_absent == 1 and ibsteward_port_in_use == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Ports that get no sign of life from a subnet manager: {{ $value }}"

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
