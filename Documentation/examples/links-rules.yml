# SPDX-License-Identifier: GPL-2.0-only
#
# Alert rules for ibsteward-links.timer, which one node of each subnet should run.
# Each alert lasts for as long as its fault, or until "ibsteward links --clear".
groups:
  - name: ibsteward-links
    rules:
      - alert: IbCableCritical
        expr: ibsteward_cable_health == 2
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.node }}/{{ $labels.port }} <-> {{ $labels.peer }}/{{ $labels.peer_port }}: {{ $labels.cause }}"

      - alert: IbCableWarning
        expr: ibsteward_cable_health == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }}/{{ $labels.port }} <-> {{ $labels.peer }}/{{ $labels.peer_port }}: {{ $labels.cause }}"

      - alert: IbSwitchGone
        expr: ibsteward_switch_health == 2
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.node }} has left the subnet"

      - alert: IbSwitchTrouble
        expr: ibsteward_switch_health == 1 or ibsteward_switch_health == 3
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }}: {{ $labels.cause }}"

      # Not for a reboot.
      - alert: IbHostOff
        expr: ibsteward_host_health > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.node }}: all its cables are down"

      # In ibsteward_links_health, any warning outweighs what is unknown.
      - alert: IbSweepIncomplete
        expr: >
          ibsteward_subnet_health == 3 or on (instance)
          (ibsteward_links_health == 3 or ibsteward_links_ports_read < ibsteward_links_ports)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: part of the fabric cannot be seen or remembered"

      - alert: IbSweepStale
        expr: time() - node_textfile_mtime_seconds{file=~".*links.prom"} > 1800
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: the subnet is no longer swept"

      # A run that fails removes its file, which also ends every other alert of that subnet.
      - alert: IbSweepSilent
        expr: max_over_time(ibsteward_links_health[1d]) unless ibsteward_links_health
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }}: the result of the sweep has vanished"
