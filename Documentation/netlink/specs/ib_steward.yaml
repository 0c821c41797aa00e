# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: ib_steward
protocol: genetlink
uapi-header: ib_steward.h

doc: |
  Traps, link health, notices and congestion settings of InfiniBand and
  Omni-Path ports. The family exists in the initial network namespace only.

  No request waits for the fabric. One that needs an answer from it is checked
  whole and answered with a job id; job-get fetches the results, and closing the
  socket cancels the job. Every refusal comes with an extended ack message.

definitions:
  -
    name: max-jobs
    type: const
    value: 128
    doc: Jobs that may exist at once, finished but unfetched ones included.
  -
    name: max-timeout-ms
    type: const
    value: 600000
  -
    name: max-retries
    type: const
    value: 100
  -
    name: port-kind
    type: enum
    entries: [ other, infiniband, omni-path, roce ]
  -
    name: port-state
    type: enum
    value-start: 1
    entries: [ down, init, armed, active, active-defer ]
  -
    name: ability
    type: enum
    doc: What a port may be able to do.
    entries:
      -
        name: trap
        doc: send traps to the subnet manager
      -
        name: cc
        doc: read and write congestion settings
      -
        name: sa
        doc: ask the subnet administrator, and subscribe to notices
      -
        name: counters
        doc: read its own error counters
  -
    name: node-type
    type: enum
    entries: [ unknown, hca, switch, router ]
  -
    name: trap-outcome
    type: enum
    entries:
      -
        name: unconfirmed
        doc: sent, and no TrapRepress was seen; most drivers swallow it
      -
        name: repressed
        doc: the subnet manager has answered
      -
        name: failed
        doc: it did not leave the port
  -
    name: trap-event-type
    type: enum
    entries: [ trap ]
  -
    name: counter
    type: enum
    doc: The error counters that the link watch follows.
    entries: [ link-integrity-errors, buffer-overruns, symbol-errors, link-recoveries,
               receive-errors, link-downs, pkey-violations, qkey-violations,
               uncorrectable-errors, fm-config-errors, fec-uncorrectable ]
  -
    name: counter-state
    type: enum
    entries:
      -
        name: ok
        doc: counting
      -
        name: unsupported
        doc: the port has no such counter, or has never let it be read
      -
        name: unreadable
        doc: the last attempt to read it failed, or none has been made
      -
        name: saturated
        doc: stuck at its maximum, so that further errors go unseen
      -
        name: reset
        doc: cleared by someone else within the window
  -
    name: health
    type: enum
    doc: Numbered as the exit statuses of monitoring plug-ins.
    entries: [ ok, warning, critical, unknown ]
  -
    name: finding-kind
    type: enum
    entries:
      -
        name: state
        doc: the port is not active
      -
        name: rate
        doc: it is slower than wanted
      -
        name: threshold
        doc: a counter has reached its threshold within the window
      -
        name: recovering
        doc: it was critical, and the stable period is not over
      -
        name: flap
        doc: the link went down within the window
      -
        name: saturated
        doc: a counter is stuck at its maximum
      -
        name: reset
        doc: a counter was cleared by someone else
      -
        name: unreadable
        doc: the driver fails or hangs when asked for counters or the port's state
      -
        name: grace
        doc: errors were forgiven as part of bring-up
      -
        name: profile
        doc: it lacks the congestion settings that are held for it
      -
        name: width
        doc: the link runs on fewer lanes than it came up with
      -
        name: relapse
        doc: it has failed again after each recovery
      -
        name: fatal
        doc: its adapter has reported a fatal error
      -
        name: rehearsal
        doc: it was told to be critical
      -
        name: downgraded
        doc: the link is narrower or slower than both ends enable
      -
        name: peer
        doc: the far end cannot be read, so this end is judged alone
      -
        name: uncabled
        doc: it has never been up, and another port of the host is
      -
        name: subnet
        doc: it is active, but its subnet manager does not answer
      -
        name: replaced
        doc: its adapter has taken another's place, and the stable period is not over
      -
        name: unsaved
        doc: what was found could not be saved
      -
        name: traps
        doc: the port is to send traps on link errors, and cannot
      -
        name: restarted
        doc: the node at one end has restarted, which is not held against the cable
      -
        name: congestion
        doc: a link that stayed up has discarded packets
  -
    name: peer-state
    type: enum
    doc: Whether the counters of the port at the far end of the cable are being read.
    entries:
      - { name: waiting, doc: "the link is not active, or the first reading is yet to come" }
      - { name: ok, doc: they are }
      - { name: "off", doc: peer-poll-ms is 0 or the port is not in use }
      - { name: unsupported, doc: "Omni-Path, RoCE, or a function without counters" }
      - { name: no-sa, doc: the SA does not answer }
      - { name: hidden, doc: "the SA does not show the cable, or has no path to its far end" }
      - { name: silent, doc: the far end's performance agent does not answer }
  -
    name: evidence-kind
    type: enum
    doc: The first four, and those from held to reset, are about a counter.
    entries:
      - { name: errors, doc: so many came at that time and are within the window }
      - { name: long-errors, doc: the same for the long window }
      - { name: threshold, doc: it was last at its threshold at that time }
      - { name: saturated, doc: "it is stuck; with a count, by errors that reached a threshold" }
      - { name: failures, doc: the port failed so often at that time }
      - { name: failing, doc: it has not recovered from the last failure }
      - { name: relapses, doc: its failures have reached their threshold }
      - { name: outage, doc: the link came back at that time }
      - { name: fatal, doc: the adapter had a fatal error at that time }
      - { name: cabled, doc: the port has been active }
      - { name: left-out, doc: it has been left out }
      - { name: replaced, doc: it took another adapter's place and was first active at that time }
      - { name: counting, doc: its driver has given error counters }
      - { name: held, doc: "so many errors of a counter wait to see whether a restart explains them" }
      - { name: doubtful, doc: "a restart may explain so many, and nothing will tell" }
      - { name: forgiven, doc: "so many came during a restart or bring-up" }
      - { name: total, doc: "a counter showed so many at its first reading" }
      - { name: reset, doc: "someone cleared a counter" }
      - { name: discards, doc: "so many packets were discarded while the link was up" }
      - { name: silent, doc: "an end that was readable has not been" }
      - { name: down, doc: "the link is down" }
      - { name: unmatched, doc: "an end has counted so many link-downs since both were last read" }
      - { name: return, doc: "the link came back from an outage that may have been a restart" }
      - { name: restart, doc: "it came back from a restart of that end" }
      - { name: slow, doc: "the SA has shown it at so many Mb/s, below what both ends enable" }
      - { name: accepted-rate, doc: "a clearing has accepted so many Mb/s" }
      - { name: best-rate, doc: "it has carried so many Mb/s" }
      - { name: enabled-rate, doc: "its ends then enabled count / 65536 lanes at the speed in the low bits" }
  -
    name: watch-event-kind
    type: enum
    entries: [ link-down, link-flap, threshold, counter-saturated, counter-reset,
               counter-unreadable, counter-readable, counter-cleared, counter-clear-failed,
               port-cleared, rate-change, peer-change, replaced ]
  -
    name: max-records
    type: const
    value: 64
    doc: Inform records on one port.
  -
    name: max-listeners
    type: const
    value: 64
    doc: Sockets that may follow events at once.
  -
    name: max-sources
    type: const
    value: 49152
    doc: Sources that one port may collect from, over all its records.
  -
    name: inform-kind
    type: enum
    value-start: 1
    entries:
      -
        name: subscribe
        doc: the subnet administrator's Reports go to the history
      -
        name: forward
        doc: local notices go to a remote port
      -
        name: collect
        doc: Reports from some remote ports go to the history
      -
        name: listen-cc
        doc: congestion-class traps go to the history
      -
        name: follow
        doc: events go to a socket; made by event-follow only
  -
    name: inform-state
    type: enum
    value-start: 1
    entries:
      -
        name: starting
        doc: the first answer is still to come
      -
        name: active
        doc: in force
      -
        name: waiting
        doc: for the port, the subnet administrator or the remote port
      -
        name: refused
        doc: by the subnet administrator, which is asked again now and then
      -
        name: leaving
        doc: removed here, but not yet at the subnet administrator
  -
    name: inform-event
    type: enum
    value-start: 1
    entries: [ report, subscribed, subscription-gap, subscription-refused, unsubscribed,
               forwarded, forward-failed, cc-trap ]
  -
    name: node-event
    type: enum
    value-start: 1
    entries: [ device-added, device-removed, device-fatal, sm-change, sm-reregister,
               settings-changed ]
  -
    name: health-event
    type: enum
    value-start: 1
    entries:
      -
        name: change
        doc: of a local port
      -
        name: report
        doc: of a remote port, which has forwarded it
  -
    name: fleet-event
    type: enum
    value-start: 1
    entries: [ change ]
  -
    name: max-cc-targets
    type: const
    value: 65536
    doc: Targets in one request, and states too.
  -
    name: max-cc-state-bytes
    type: const
    value: 67108864
    doc: Memory for the states of one request; a table entry takes 4 bytes.
  -
    name: max-cc-table
    type: const
    value: 16320
    doc: Entries in the largest table that a node can announce.
  -
    name: min-hold-interval-ms
    type: const
    value: 50
  -
    name: max-hold-interval-ms
    type: const
    value: 86400000
  -
    name: cc-attribute
    type: enum
    doc: |
      Omni-Path has no class-port-info, key or timestamp, and none of NVIDIA's,
      whose names begin with nv.
    entries: [ class-port-info, info, key, log, switch, switch-port, ca, table, timestamp,
               nv-info, nv-switch, nv-hca, nv-rp, nv-np ]
  -
    name: cc-mode
    type: enum
    entries:
      -
        name: write
        doc: write, and read back
      -
        name: changed-only
        doc: look first, then write and read back what differs
      -
        name: compare
        doc: look, and write nothing
      -
        name: check
        doc: fail where a write would before its first Set, or else read what it would replace
  -
    name: cc-failure
    type: enum
    value-start: 1
    entries:
      -
        name: local
        doc: the local port could not send, or memory ran out
      -
        name: cancelled
        doc: the job was cancelled
      -
        name: no-node
        doc: the subnet administrator knows no such port, or no path to it
      -
        name: no-sa
        doc: the subnet administrator is needed, and there is none or it failed
      -
        name: no-answer
        doc: silence, which is also what a wrong key meets
      -
        name: busy
        doc: still busy after all retries
      -
        name: bad-response
        doc: only wrong responses, or endless redirection
      -
        name: bad-status
        doc: refused with the MAD status given
      -
        name: unsupported
        doc: the node has no congestion control, or not this attribute
      -
        name: qib
        doc: the node has the differing layout of class version 1
      -
        name: not-switch
        doc: a switch's attribute was named for another node
      -
        name: not-hca
        doc: an HCA's attribute was named for another node
      -
        name: no-port
        doc: the switch has no such port
      -
        name: too-long
        doc: the table is longer than the node's capacity
      -
        name: mismatch
        doc: what was read back is not what was written
      -
        name: other-scheme
        doc: classic settings were named for a node with NVIDIA's, or NVIDIA's for another
      -
        name: moved
        doc: its LID has passed to other-guid, which may have been read or written in its place
      -
        name: unconfirmed
        doc: the subnet administrator could not confirm that the LID is still the node's
      -
        name: held
        doc: it is a local port, and the profile that it holds would undo the write
      -
        name: unknown-blocks
        doc: a switch port above 31 was named without ports-per-block, and the switch does not show it
  -
    name: hold-state
    type: enum
    entries:
      -
        name: waiting
        doc: not applied yet, or the port is down
      -
        name: held
        doc: the port had the wanted state at the last check
      -
        name: drifted
        doc: it had not
      -
        name: failed
        doc: the state could not be read or written
      -
        name: gave-up
        doc: drifted, and no longer enforced as another writer keeps changing it
  -
    name: hold-event-type
    type: enum
    entries: [ applied, overwrote, drift, restored, failed, gave-up, released ]
  -
    name: hold-cause
    type: enum
    entries: [ request, port-up, sm-change, device-added, drift ]
  -
    name: max-perf-targets
    type: const
    value: 49152
  -
    name: perf-counter
    type: enum
    doc: |
      The counters of an InfiniBand performance agent. The first twelve are
      numbered as their bits in CounterSelect. Data is in units of 4 bytes.
    entries: [ symbol-errors, link-recoveries, link-downs, receive-errors,
               remote-physical-errors, relay-errors, xmit-discards, xmit-constraint-errors,
               receive-constraint-errors, link-integrity-errors, buffer-overruns, vl15-dropped,
               xmit-wait, xmit-data, receive-data, fec-uncorrectable ]
  -
    name: phy-part
    type: flags
    doc: What a port has told of its physical layer.
    entries: [ statistics, fec, module, temperature, rx-power, tx-power, link-down ]

attribute-sets:
  -
    name: port
    doc: |
      A local port. Every set that names one begins with the same three
      attributes. A request gives port, and either dev-index or device.
    attributes:
      - { name: dev-index, type: u32, doc: The device's index in RDMA netlink. }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: kind, type: u32, enum: port-kind }
      - { name: link, type: nest, nested-attributes: link, doc: Absent if the driver did not answer. }
      - { name: ability, type: nest, nested-attributes: ability, multi-attr: true }
      - { name: mads, type: nest, nested-attributes: mads }
      -
        name: cc-attributes
        type: u32
        enum: cc-attribute
        enum-as-flags: true
        doc: Those that this module can read through the port.
      - { name: pad, type: pad }
      - { name: sm-guid, type: u64, doc: The port GUID of the last subnet manager that it knew. }
      - { name: sm-confirmed, type: flag, doc: Nothing has put that in doubt since. }
  -
    name: link
    doc: A port's state. What its kind lacks is absent.
    attributes:
      - { name: pad, type: pad }
      - { name: state, type: u32, enum: port-state }
      - { name: physical-state, type: u32, doc: As in PortInfo. }
      - { name: rate-mbps, type: u32 }
      - { name: guid, type: u64 }
      - { name: gid, type: binary, display-hint: ipv6 }
      - { name: lid, type: u32 }
      - { name: lmc, type: u32 }
      - { name: sm-lid, type: u32 }
      - { name: sm-sl, type: u32 }
      - { name: subnet-timeout, type: u32 }
      - { name: capability-mask, type: u32 }
      - { name: lanes, type: u32, doc: Of an InfiniBand link that is up. }
      - { name: speed, type: u32, doc: "Of each lane, as in the kernel's enum ib_port_speed." }
  -
    name: ability
    attributes:
      - { name: id, type: u32, enum: ability }
      -
        name: error
        type: u32
        doc: 0 if the port can do it now, EOPNOTSUPP if it never can, or another errno.
      - { name: reason, type: string }
  -
    name: mads
    doc: What the module has sent on a port.
    attributes:
      - { name: pad, type: pad }
      - { name: sent, type: u64, doc: Retries included. }
      - { name: retried, type: u64 }
      -
        name: wrong-responses
        type: u64
        doc: Responses that were short, or had the wrong source, attribute or modifier.
  -
    name: job
    attributes:
      - { name: id, type: u32 }
      - { name: notify, type: flag, doc: Send job-ntf when the job finishes or has many results waiting. }
      - { name: targets, type: u32, doc: "How many results to expect, or 0 if unknown." }
      - { name: done, type: u32, doc: How many there have been. }
      - { name: finished, type: flag }
      - { name: error, type: u32, doc: The errno of a job that failed as a whole. }
      - { name: reason, type: string }
      - { name: node, type: nest, nested-attributes: node }
      - { name: class-port-info, type: nest, nested-attributes: class-port-info }
      - { name: trap, type: nest, nested-attributes: trap-result }
      - { name: cc-result, type: nest, nested-attributes: cc-result }
      - { name: records, type: nest, nested-attributes: records }
      - { name: perf-result, type: nest, nested-attributes: perf-result }
  -
    name: sa
    doc: A question to the subnet administrator.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: job-id, type: u32 }
      -
        name: timeout-ms
        type: u32
        doc: |
          For each try; 1000 if absent. The whole node table then gets 10000,
          once the subnet administrator has answered a shorter query.
      - { name: retries, type: u32, doc: 2 if absent. }
      - { name: lid, type: u32 }
      - { name: guid, type: u64 }
      - { name: key, type: u64, doc: The SA key. ClassPortInfo is asked without it. }
  -
    name: node
    doc: A NodeRecord.
    attributes:
      - { name: pad, type: pad }
      - { name: lid, type: u32 }
      - { name: guid, type: u64, doc: The port's. }
      - { name: node-guid, type: u64 }
      - { name: type, type: u32, enum: node-type }
      - { name: ports, type: u32 }
      - { name: description, type: string }
      - { name: vendor-id, type: u32, doc: The vendor's OUI. }
      - { name: device-id, type: u32 }
  -
    name: class-port-info
    attributes:
      - { name: base-version, type: u32 }
      - { name: class-version, type: u32 }
      - { name: capability-mask, type: u32 }
      - { name: capability-mask2, type: u32 }
      - { name: response-time, type: u32 }
      - { name: redirect-gid, type: binary, display-hint: ipv6 }
      - { name: redirect-traffic-class, type: u32 }
      - { name: redirect-sl, type: u32 }
      - { name: redirect-flow-label, type: u32 }
      - { name: redirect-lid, type: u32 }
      - { name: redirect-pkey, type: u32 }
      - { name: redirect-qp, type: u32 }
      - { name: redirect-qkey, type: u32 }
      - { name: trap-gid, type: binary, display-hint: ipv6 }
      - { name: trap-traffic-class, type: u32 }
      - { name: trap-sl, type: u32 }
      - { name: trap-flow-label, type: u32 }
      - { name: trap-lid, type: u32 }
      - { name: trap-pkey, type: u32 }
      - { name: trap-hop-limit, type: u32 }
      - { name: trap-qp, type: u32 }
      - { name: trap-qkey, type: u32 }
  -
    name: notice
    doc: |
      A Notice of InfiniBand or Omni-Path. A generic one has producer and trap,
      a vendor's has vendor-id and device-id. Which details follow count depends
      on the trap; those of vendors and of unknown traps are in data.
    attributes:
      - { name: pad, type: pad }
      - { name: generic, type: u32 }
      - { name: trap, type: u32 }
      - { name: type, type: u32 }
      - { name: producer, type: u32 }
      - { name: vendor-id, type: u32 }
      - { name: device-id, type: u32 }
      - { name: issuer-lid, type: u32 }
      - { name: issuer-gid, type: binary, display-hint: ipv6 }
      - { name: toggle, type: u32 }
      - { name: count, type: u32 }
      - { name: lid, type: u32 }
      - { name: port, type: u32 }
      - { name: gid, type: binary, display-hint: ipv6 }
      - { name: component-mask, type: u64 }
      - { name: wait-for-repath, type: u32 }
      - { name: capability-mask, type: u32 }
      - { name: capability-mask2, type: u32 }
      - { name: capability-mask3, type: u32 }
      - { name: other-local-changes, type: u32 }
      - { name: node-desc-change, type: u32 }
      - { name: link-width-enabled-change, type: u32 }
      - { name: link-speed-enabled-change, type: u32 }
      - { name: sm-priority-change, type: u32 }
      - { name: hierarchy-info-change, type: u32 }
      - { name: capability-mask2-change, type: u32 }
      - { name: link-width-downgrade-change, type: u32 }
      - { name: sys-image-guid, type: u64 }
      - { name: method, type: u32 }
      - { name: attribute, type: u32 }
      - { name: modifier, type: u32 }
      - { name: mkey, type: u64, doc: Never sent by the module. }
      - { name: directed, type: u32 }
      - { name: dr-slid, type: u32 }
      - { name: truncated, type: u32 }
      - { name: hops, type: u32 }
      - { name: path, type: binary, doc: "The return path, a port to a byte." }
      - { name: valid, type: u32 }
      - { name: lid1, type: u32 }
      - { name: lid2, type: u32 }
      - { name: pkey, type: u32 }
      - { name: qkey, type: u32, doc: Never sent by the module. }
      - { name: sl, type: u32 }
      - { name: qp1, type: u32 }
      - { name: qp2, type: u32 }
      - { name: gid1, type: binary, display-hint: ipv6 }
      - { name: gid2, type: binary, display-hint: ipv6 }
      - { name: qp, type: u32 }
      - { name: cc-attribute, type: u32 }
      - { name: cc-key, type: u64, doc: Never sent by the module. }
      - { name: data, type: binary, doc: Trailing zeros may be left out. }
  -
    name: trap
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: job-id, type: u32 }
      - { name: timeout-ms, type: u32, doc: "How long to wait for a TrapRepress; 1000 if absent, and 0 for no wait." }
      - { name: notice, type: nest, nested-attributes: notice }
      - { name: force, type: flag, doc: Send it even if it is untrue or over the budget. }
      - { name: stats, type: nest, nested-attributes: trap-stats }
      - { name: dry-run, type: flag, doc: "Make every check and send nothing. The result has only the notice." }
  -
    name: trap-stats
    attributes:
      - { name: pad, type: pad }
      - { name: trap-budget, type: u32, doc: Traps that could be asked for now without force. }
      - { name: traps-pending, type: u32, doc: Automatic traps that are waiting to be sent. }
      - { name: traps-sent, type: u64 }
      - { name: traps-automatic, type: u64, doc: Part of traps-sent. }
      - { name: traps-forced, type: u64, doc: Part of traps-sent. }
      - { name: traps-repressed, type: u64 }
      - { name: traps-unconfirmed, type: u64 }
      - { name: traps-failed, type: u64 }
      - { name: traps-refused, type: u64, doc: "Over the budget, or repeated too often." }
  -
    name: trap-event
    doc: What became of a trap.
    attributes:
      - { name: event, type: u32, enum: trap-event-type }
      - { name: outcome, type: u32, enum: trap-outcome }
      - { name: sm-lid, type: u32 }
      - { name: automatic, type: u32 }
      - { name: forced, type: u32 }
      - { name: reason, type: string, doc: Why it failed. }
  -
    name: trap-result
    attributes:
      - { name: details, type: nest, nested-attributes: trap-event }
      - { name: notice, type: nest, nested-attributes: notice, doc: As it was sent. }
  -
    name: watch
    doc: The link watch of one port.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: settings, type: nest, nested-attributes: watch-settings }
      - { name: status, type: nest, nested-attributes: watch-status }
      - { name: counter, type: nest, nested-attributes: watch-counter, multi-attr: true }
      - { name: finding, type: nest, nested-attributes: finding, multi-attr: true }
      - { name: link, type: nest, nested-attributes: link, doc: As last seen; absent if the driver did not answer. }
      - { name: mads, type: nest, nested-attributes: mads }
      - { name: kind, type: u32, enum: port-kind }
      - { name: note, type: string, doc: For the event; at most 120 bytes. }
      - { name: peer, type: nest, nested-attributes: peer }
      - { name: peer-counter, type: nest, nested-attributes: watch-counter, multi-attr: true }
      - { name: pad, type: pad }
      - { name: sa-key, type: u64, doc: For looking up the far end from now on. }
      - { name: defaults, type: nest, nested-attributes: watch-settings, doc: What the port began with. }
      - { name: in-use-auto, type: flag, doc: "in-use is as if nobody had set it: in a request, from now on." }
  -
    name: peer
    doc: The port at the far end of the cable, as last seen.
    attributes:
      - { name: pad, type: pad }
      - { name: state, type: u32, enum: peer-state }
      - { name: description, type: string, doc: Whatever the node's owner wrote. }
      - { name: node-guid, type: u64 }
      - { name: port, type: u32 }
      - { name: lid, type: u32 }
      - { name: xmit-discards, type: u64, doc: Absent if it is not known or is saturated. }
      - { name: xmit-wait, type: u64, doc: Likewise. }
  -
    name: evidence
    doc: What one port's verdict rests on. The first three are absent if its device is.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: owner, type: nest, nested-attributes: evidence-owner }
      - { name: item, type: nest, nested-attributes: evidence-item, multi-attr: true, doc: Newest first. }
      - { name: absent, type: u32, enum: health, doc: What it means that the device is not there. }
      - { name: save-error, type: string, doc: "Why the evidence was not saved, or empty if it was." }
  -
    name: evidence-owner
    attributes:
      - { name: pad, type: pad }
      - { name: node-guid, type: u64 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: kind, type: u32, enum: port-kind }
      - { name: in-use, type: u32 }
      - { name: peer, type: string }
      - { name: peer-guid, type: u64 }
      - { name: peer-port, type: u32 }
      - { name: sm-guid, type: u64, doc: As in port. }
      - { name: slot, type: string, doc: "The adapter's address on its bus, such as PCI." }
  -
    name: evidence-item
    attributes:
      - { name: pad, type: pad }
      - { name: kind, type: u32, enum: evidence-kind }
      - { name: counter, type: u32, enum: counter }
      - { name: far-end, type: u32 }
      - { name: count, type: u32 }
      - { name: time-ms, type: u64, doc: Since 1970. }
      - { name: span-ms, type: u64, doc: It happened at most this much earlier. }
  -
    name: watch-settings
    doc: A threshold is a number of errors within the window; 0 turns it off.
    attributes:
      - { name: poll-ms, type: u32 }
      - { name: window-s, type: u32 }
      - { name: grace-s, type: u32, doc: How long after bring-up health forgives a link's noise. }
      - { name: stable-s, type: u32, doc: How long after a threshold health is ok again. }
      - { name: auto-trap, type: u32, doc: Whether to send traps unasked. }
      - { name: threshold-trap, type: u32, doc: Whether every link error's threshold sends trap 129. }
      - { name: auto-clear, type: u32, doc: Whether to clear a counter that has saturated. }
      - { name: in-use, type: u32, doc: 0 makes the port's health ok whatever is found. }
      - { name: min-rate-mbps, type: u32 }
      - { name: link-integrity-errors-threshold, type: u32 }
      - { name: buffer-overruns-threshold, type: u32 }
      - { name: symbol-errors-threshold, type: u32 }
      - { name: link-recoveries-threshold, type: u32 }
      - { name: receive-errors-threshold, type: u32 }
      - { name: link-downs-threshold, type: u32 }
      - { name: pkey-violations-threshold, type: u32 }
      - { name: qkey-violations-threshold, type: u32 }
      - { name: uncorrectable-errors-threshold, type: u32 }
      - { name: fm-config-errors-threshold, type: u32 }
      - { name: symbol-errors-long-threshold, type: u32 }
      - { name: symbol-errors-long-window-s, type: u32 }
      - { name: link-recoveries-long-threshold, type: u32 }
      - { name: link-recoveries-long-window-s, type: u32 }
      - { name: receive-errors-long-threshold, type: u32 }
      - { name: receive-errors-long-window-s, type: u32 }
      - { name: link-downs-long-threshold, type: u32 }
      - { name: link-downs-long-window-s, type: u32 }
      - { name: failures-threshold, type: u32, doc: So many failures keep the port critical until it is cleared. }
      - { name: failures-window-s, type: u32 }
      - { name: activation-s, type: u32, doc: How long a live subnet manager may take to activate the port. }
      - { name: assume-sm, type: u32, doc: Whether to take the subnet manager as alive without asking. }
      - { name: rehearse, type: u32, doc: 1 makes the port critical. }
      - { name: peer-poll-ms, type: u32, doc: Between readings of the far end; 0 is off. }
      - { name: allow-downgrade, type: u32, doc: Whether a link may run below what both ends enable. }
      - { name: fec-uncorrectable-threshold, type: u32 }
  -
    name: watch-status
    attributes:
      - { name: pad, type: pad }
      - { name: health, type: u32, enum: health }
      - { name: rate-mbps, type: u32, doc: Without lost lanes; absent unless the link was up. }
      - { name: grace-left-s, type: u32 }
      - { name: flaps, type: u64, doc: How often the link went down and came back. }
      - { name: flaps-of-unknown-length, type: u64 }
      - { name: flap-total-ms, type: u64, doc: The sum of the known lengths. }
      - { name: last-down-time-ms, type: u64, doc: Since 1970; absent if the link never went down. }
      - { name: watched-s, type: u32, doc: Since the module first saw the port active; absent before that. }
      - { name: sm-wait-s, type: u32, doc: How long it has been in INIT or ARMED; 0 in any other state. }
      - { name: sm-absent, type: u32, doc: Its link is up and no subnet manager is known to be alive. }
      - { name: xmit-discards, type: u64, doc: Absent if it is not known or is saturated. }
      - { name: xmit-wait, type: u64, doc: Likewise. }
      - { name: virtual-function, type: u32, doc: Absent unless it is one. }
  -
    name: watch-counter
    attributes:
      - { name: pad, type: pad }
      - { name: counter, type: u32, enum: counter }
      - { name: state, type: u32, enum: counter-state }
      - { name: value, type: u64, doc: What the port last said; absent unless it can be read. }
      - { name: total, type: u64, doc: Errors since the watch began; absent if never read. }
      - { name: in-window, type: u64, doc: Errors within the window; absent if never read. }
      - { name: resets, type: u64, doc: How often someone else has cleared it. }
  -
    name: finding
    doc: One reason for a port's health.
    attributes:
      - { name: kind, type: u32, enum: finding-kind }
      - { name: health, type: u32, enum: health }
      - { name: counter, type: u32, enum: counter, doc: Absent unless it is about just one. }
      - { name: found, type: string }
      - { name: wanted, type: string }
      - { name: advice, type: string }
      - { name: pad, type: pad }
      - { name: found-value, type: u64, doc: The number in found; a rate is in Mb/s. }
      - { name: wanted-value, type: u32, doc: The threshold or minimum that it is held against. }
      - { name: window-s, type: u32, doc: The time in which it was counted. }
      - { name: far-end, type: flag, doc: The counter is the far end's. }
  -
    name: watch-event
    attributes:
      - { name: event, type: u32, enum: watch-event-kind }
      - { name: counter, type: u32, enum: counter }
      - { name: value, type: u64 }
      - { name: previous, type: u64, doc: The value before a reset. }
      - { name: increase, type: u64 }
      - { name: in-window, type: u64 }
      - { name: threshold, type: u32 }
      - { name: window-s, type: u32 }
      - { name: down-time-ms, type: u64, doc: "When the link went down, since 1970." }
      -
        name: length-known
        type: u32
        doc: 0 if the driver's events were lost or merged. The time is then when that was noticed.
      - { name: length-ms, type: u64, doc: Until the port was active again. }
      - { name: pad, type: pad }
      - { name: note, type: string, doc: Of port-cleared. }
      - { name: far-end, type: u32, doc: The counter is the far end's. }
      - { name: peer, type: string, doc: The far end's node description. }
      - { name: peer-guid, type: u64, doc: Its node GUID. }
      - { name: peer-port, type: u32 }
      - { name: rate-mbps, type: u32, doc: Of rate-change. }
      - { name: previous-rate-mbps, type: u32 }
      - { name: node-guid, type: u64, doc: Of replaced. }
      - { name: previous-node-guid, type: u64 }
  -
    name: event
    doc: |
      A request selects events; it may leave out the device, the port or both.
      The answer is a batch of messages, oldest first: events, which have a
      sequence; gaps, which have missed; and last, one that has next.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string, doc: Its name at the time. A request matches by this or by dev-index. }
      - { name: port, type: u32 }
      - { name: pad, type: pad }
      - { name: sequence, type: u64, doc: Counts the events of all ports from 1. }
      - { name: time-ns, type: u64, doc: CLOCK_REALTIME. }
      - { name: missed, type: u64, doc: "How many events, selected or not, are gone at this place." }
      - { name: next, type: u64, doc: "The sequence at which a batch begins (1 if absent), or the next one will." }
      - { name: last, type: u64, doc: "Beside next, the newest sequence so far." }
      - { name: ended, type: string, doc: Why this socket no longer follows. }
      - { name: filter, type: nest, nested-attributes: filter, doc: Selects only events with a matching notice. }
      - { name: notice, type: nest, nested-attributes: notice }
      - { name: inform, type: nest, nested-attributes: inform-event }
      - { name: trap, type: nest, nested-attributes: trap-event }
      - { name: watch, type: nest, nested-attributes: watch-event }
      - { name: hold, type: nest, nested-attributes: hold-event }
      -
        name: load
        type: u64
        doc: |
          Beside sequence and next. Chosen at random when the module is loaded,
          and never 0. Sequence numbers of different loads cannot be compared.
      - { name: node, type: nest, nested-attributes: node-event }
      - { name: health, type: nest, nested-attributes: health-event }
      - { name: fleet, type: nest, nested-attributes: fleet-event }
  -
    name: node-event
    attributes:
      - { name: event, type: u32, enum: node-event }
      - { name: pad, type: pad }
      - { name: guid, type: u64, doc: Of the port whose device came or went. }
      - { name: sm-lid, type: u32 }
      - { name: previous-sm-lid, type: u32 }
      - { name: setting, type: string }
      - { name: value, type: u32 }
      - { name: previous, type: u32 }
  -
    name: health-event
    doc: The attributes from id on are those of a report alone.
    attributes:
      - { name: event, type: u32, enum: health-event }
      - { name: pad, type: pad }
      - { name: health, type: u32, enum: health }
      - { name: previous, type: u32, enum: health }
      - { name: cause, type: u32, enum: finding-kind, doc: Absent if the port is ok. }
      - { name: counter, type: u32, enum: counter }
      - { name: far-end, type: u32, doc: 1 if that counter is the far end's. }
      - { name: count, type: u64, doc: The number in found. }
      - { name: found, type: string }
      - { name: peer, type: string, doc: The node description of the far end. }
      - { name: peer-guid, type: u64, doc: Its node GUID. }
      - { name: peer-port, type: u32 }
      - { name: id, type: u32, doc: The inform record. }
      - { name: from-lid, type: u32 }
      - { name: source, type: string, doc: The host and the device whose health it is. }
      - { name: source-guid, type: u64, doc: The port GUID there. }
      - { name: source-port, type: u32 }
      - { name: changed-time-ms, type: u64, doc: By that host's CLOCK_REALTIME. }
  -
    name: fleet-event
    doc: A job has ended that sent Sets to some nodes.
    attributes:
      - { name: event, type: u32, enum: fleet-event }
      - { name: targets, type: u32 }
      - { name: written, type: u32, doc: Targets that were sent a Set. }
      - { name: failed, type: u32, doc: "Targets that ended in a failure, written or not." }
      - { name: cancelled, type: u32, doc: 1 if the job was cut short. }
      - { name: uid, type: u32, doc: Of the process that started it. }
      - { name: pid, type: u32 }
      - { name: undo, type: u32, doc: 1 if the job took an earlier one back. }
  -
    name: filter
    doc: An InformInfo. An absent field, or one of all ones, matches everything.
    attributes:
      - { name: generic, type: u32, doc: "If absent, 0 beside vendor-id or device-id, else 1." }
      - { name: type, type: u32 }
      - { name: trap, type: u32 }
      - { name: producer, type: u32 }
      - { name: device-id, type: u32 }
      - { name: vendor-id, type: u32 }
      - { name: issuer-gid, type: binary, display-hint: ipv6 }
      - { name: issuer-lid, type: u32 }
      - { name: issuer-lid-end, type: u32, doc: Makes issuer-lid the first of a range. }
  -
    name: inform
    doc: An inform record.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: pad, type: pad }
      - { name: id, type: u32 }
      - { name: kind, type: u32, enum: inform-kind }
      - { name: filter, type: nest, nested-attributes: filter }
      - { name: sa-key, type: u64, doc: For subscribe. Never returned. }
      - { name: guid, type: u64, doc: "For forward, the remote port." }
      - { name: pkey, type: u32, doc: For forward. The subnet administrator chooses if absent. }
      -
        name: sources
        type: binary
        multi-attr: true
        doc: |
          For collect. Twelve bytes for each source, in host byte order: its port
          GUID, then its present LID or 0.
      - { name: existed, type: flag, doc: The same record was there already. }
      - { name: state, type: u32, enum: inform-state }
      - { name: reason, type: string, doc: Why it is not active. }
      - { name: notices, type: u64, doc: How many it has delivered. }
      - { name: source-count, type: u32 }
      - { name: socket, type: u32, doc: "For follow, the netlink port id." }
      - { name: all-ports, type: flag, doc: "For forward, the notices of the node's other ports too." }
      - { name: health, type: flag, doc: "For forward, each change of health too." }
      - { name: any-source, type: flag, doc: "For collect, in place of sources: every port that the SA knows." }
      - { name: dry-run, type: flag, doc: "Change nothing. inform-new gives the id 0 if it would add one." }
  -
    name: inform-event
    attributes:
      - { name: event, type: u32, enum: inform-event }
      - { name: pad, type: pad }
      - { name: id, type: u32, doc: The inform record. }
      - { name: from-lid, type: u32, doc: Who sent the Report or the trap. }
      - { name: to-guid, type: u64 }
      - { name: tries, type: u32 }
      - { name: gap-ms, type: u64, doc: "From the sign of its loss or, without one, from when it was last accepted." }
      - { name: reason, type: string }
  -
    name: inform-stats
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: counts, type: nest, nested-attributes: inform-counts }
  -
    name: inform-counts
    doc: The first two are present numbers; the rest only grow.
    attributes:
      - { name: pad, type: pad }
      - { name: subscriptions, type: u64 }
      - { name: subscriptions-active, type: u64 }
      - { name: subscription-gaps, type: u64 }
      - { name: reports, type: u64, doc: Reports that became events. }
      - { name: cc-traps, type: u64, doc: Congestion-class traps that became events. }
      - { name: duplicates, type: u64, doc: "Resent, or sent once for each of several subscriptions." }
      - { name: unmatched, type: u64, doc: "From the subnet manager, but for no subscription." }
      - { name: unsolicited, type: u64, doc: From neither the subnet manager nor a source. }
      - { name: malformed, type: u64 }
      - { name: overruns, type: u64, doc: Left unanswered for want of room. }
      - { name: forwarded, type: u64 }
      - { name: forward-failures, type: u64 }
  -
    name: cc
    doc: A congestion job. Each target gets one cc-result, in any order, and see address-age-ms.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: pad, type: pad }
      - { name: job-id, type: u32 }
      - { name: timeout-ms, type: u32, doc: For each try; 1000 if absent. }
      - { name: retries, type: u32, doc: "If absent, 2 for one target and 5 for several." }
      - { name: cc-key, type: u64, doc: Presented on InfiniBand and RoCE. }
      - { name: m-key, type: u64, doc: Presented on Omni-Path. }
      - { name: pkey, type: u32, doc: "If absent, the path's or else the default partition." }
      - { name: sl, type: u32, doc: "If absent, the path's or else the subnet manager's." }
      - { name: sm-lid, type: u32, doc: "Where to find the subnet administrator, if not at the port's SM LID." }
      -
        name: ports-per-block
        type: u32
        doc: |
          On InfiniBand, 48 or 32. If it is absent, only a switch that shows it to
          be 48 has its ports above 31 read or written.
      -
        name: by-type
        type: flag
        doc: |
          Pass over what a node does not have, where otherwise it would fail.
          In cc-set, switches get only switch and switch-port, and HCAs only ca
          and table. Ports that a switch is known to lack are passed over too, and so
          are the settings of the other scheme, unless nothing else was named.
      - { name: target, type: nest, nested-attributes: cc-target, multi-attr: true }
      - { name: state, type: nest, nested-attributes: cc-state, multi-attr: true }
      - { name: mode, type: u32, enum: cc-mode }
      -
        name: attributes
        type: u32
        enum: cc-attribute
        enum-as-flags: true
        doc: What to read. If absent, all that each node has but its log.
      - { name: switch-port, type: u32, doc: Read only this port's setting. }
      - { name: show-key, type: flag, doc: Include the key field of the key attribute. }
      -
        name: paths
        type: flag
        doc: |
          Ask the subnet administrator for the path to each target, and fail a
          target for which it gives none. Omni-Path and RoCE need no paths.
      -
        name: sa-silent
        type: flag
        doc: The client's own question has just gone unanswered, so ask the subnet administrator nothing.
      - { name: sa-key, type: u64, doc: For every query to the subnet administrator. }
      -
        name: address-age-ms
        type: u32
        doc: |
          Make sure that each target's LID stays with its GUID. The value is the
          time since the client began to look the LIDs up, or 0xffffffff to have
          each confirmed before it is used. A target that fails the confirmation
          at the end of the job gets a second cc-result, with revised.
      -
        name: more-jobs
        type: flag
        doc: |
          Another job on these targets follows, so at the end confirm them all
          only if there has been a sign of a new subnet manager.
      - { name: dry-run, type: flag, doc: "In a comparison, fail each target that a write would refuse." }
      - { name: undo, type: flag, doc: For the fleet event. The job takes an earlier one back. }
      -
        name: failed-before
        type: u32
        doc: For the fleet event. So many more ports were to be written, and have failed already.
      -
        name: skip-unsupported
        type: flag
        doc: For the fleet event. Do not count targets that have no congestion control.
      - { name: done-before, type: u32, doc: For the fleet event. So many more ports need no write. }
  -
    name: cc-target
    doc: |
      With none of lid, guid and gid, the local port itself. A gid adds a GRH.
      The subnet administrator is asked unless both lid and type are given. It
      is also asked for the path if the job has no sl, and either has at most four
      targets or finds that paths have service levels of their own.
    attributes:
      - { name: pad, type: pad }
      - { name: lid, type: u32 }
      - { name: guid, type: u64, doc: The port's. }
      - { name: gid, type: binary, display-hint: ipv6 }
      - { name: type, type: u32, enum: node-type }
      - { name: ports, type: u32, doc: "How many a switch has, if known." }
      - { name: state, type: u32, doc: "Which of the request's states, counted from 0." }
      -
        name: vendor-id
        type: u32
        doc: As in its NodeRecord. An HCA whose vendor is not known is asked whether it is qib's.
      - { name: key, type: u64, doc: "Its own CC_Key, or on Omni-Path its M_Key, in place of the job's." }
      -
        name: checked
        type: u32
        enum: cc-attribute
        enum-as-flags: true
        doc: Write only these, which a job in the mode check gave for this state. The node is not probed again.
      -
        name: right
        type: u32
        enum: cc-attribute
        enum-as-flags: true
        doc: The node has just been found to have these. They get no Set, and the mode write still reads them back.
  -
    name: cc-result
    attributes:
      - { name: pad, type: pad }
      - { name: target, type: u32, doc: "Which of the request's targets, counted from 0." }
      - { name: lid, type: u32, doc: This and the next three are absent if unknown. }
      - { name: guid, type: u64 }
      - { name: type, type: u32, enum: node-type }
      - { name: ports, type: u32 }
      - { name: failure, type: u32, enum: cc-failure, doc: Absent on success. }
      - { name: reason, type: string, doc: The failure in words. }
      - { name: status, type: u32, doc: The MAD status of a refusal. }
      - { name: sets, type: u32, doc: "Sets sent, retries aside." }
      -
        name: differences
        type: u32
        doc: Fields and table entries that differed when the job looked first.
      -
        name: state
        type: nest
        nested-attributes: cc-state
        doc: |
          In cc-get, what was read. In cc-set, the values found in the fields
          that differed; of a table that differed, its limit and its entries up
          to that limit or to the wanted one, whichever is lower.
      - { name: other-guid, type: u64, doc: "With the failure moved, the port that has the LID now." }
      -
        name: revised
        type: flag
        doc: This failure replaces the target's earlier result. Its sets is 1 if any was sent.
      -
        name: checked
        type: u32
        enum: cc-attribute
        enum-as-flags: true
        doc: In the mode check, the attributes that a write would set. The state has them whole.
      -
        name: state-of
        type: u32
        doc: In the mode check, in place of state. It is the same as in the earlier result for this target.
  -
    name: cc-state
    doc: |
      What a node has, or shall have. A write changes only the fields given,
      unless switch or ca has a control-map. That makes the attribute whole: the
      map is sent as given, and an absent field is zero. Control maps are never
      compared. Of class-port-info only the trap fields can be written, and info,
      log, log-event and timestamp cannot.

      A node has either the classic settings (switch, switch-port, ca and table) or
      NVIDIA's. Only a node whose vendor-id is 0x0002c9 is asked for the latter.
      Their layout has not been tried on hardware, so writing them is experimental.
      Their read-only fields, nv-info among them, are compared in mode compare and
      else passed over. Their unknown-bits are the data with every known field
      zeroed, up to the last byte that is not zero; they are only ever reported.
    attributes:
      - { name: class-port-info, type: nest, nested-attributes: class-port-info }
      - { name: info, type: nest, nested-attributes: cc-info }
      - { name: key, type: nest, nested-attributes: cc-key }
      - { name: log, type: nest, nested-attributes: cc-log }
      - { name: log-event, type: nest, nested-attributes: cc-log-event, multi-attr: true }
      - { name: switch, type: nest, nested-attributes: cc-switch }
      - { name: switch-port, type: nest, nested-attributes: cc-switch-port, multi-attr: true }
      - { name: ca, type: nest, nested-attributes: cc-ca }
      - { name: sl, type: nest, nested-attributes: cc-sl, multi-attr: true }
      - { name: table, type: nest, nested-attributes: cc-table }
      - { name: timestamp, type: nest, nested-attributes: cc-timestamp }
      - { name: nv-info, type: nest, nested-attributes: cc-nv-info }
      - { name: nv-switch, type: nest, nested-attributes: cc-nv-switch }
      - { name: nv-hca, type: nest, nested-attributes: cc-nv-hca }
      - { name: nv-rp, type: nest, nested-attributes: cc-nv-rp }
      - { name: nv-np, type: nest, nested-attributes: cc-nv-np }
  -
    name: cc-info
    attributes:
      - { name: capabilities, type: u32 }
      - { name: table-blocks, type: u32, doc: "The table's capacity, in blocks of 64 entries." }
      - { name: log-length, type: u32, doc: Omni-Path only. }
  -
    name: cc-key
    attributes:
      - { name: pad, type: pad }
      - { name: key, type: u64 }
      - { name: protect, type: u32 }
      - { name: lease, type: u32, doc: In seconds. }
      - { name: violations, type: u32, doc: "Writing 0 clears it, and any other value keeps it." }
  -
    name: cc-log
    attributes:
      - { name: type, type: u32, doc: "1 on a switch, 2 on an HCA." }
      - { name: flags, type: u32 }
      - { name: count, type: u32 }
      - { name: timestamp, type: u32 }
      - { name: ports, type: binary, doc: A switch's; as victim-mask. }
      - { name: sls, type: u32, doc: An HCA's; bit n is SL n. }
  -
    name: cc-log-event
    doc: Events that are all zeros are left out.
    attributes:
      - { name: slid, type: u32 }
      - { name: dlid, type: u32 }
      - { name: local-lid, type: u32 }
      - { name: local-qp, type: u32 }
      - { name: remote-lid, type: u32 }
      - { name: remote-qp, type: u32 }
      - { name: sl, type: u32 }
      - { name: sc, type: u32 }
      - { name: service, type: u32 }
      - { name: timestamp, type: u32 }
  -
    name: cc-switch
    attributes:
      - { name: control-map, type: u32 }
      - { name: victim-mask, type: binary, doc: 32 bytes; port 0 is the low bit of the last. }
      - { name: credit-mask, type: binary }
      - { name: threshold, type: u32 }
      - { name: packet-size, type: u32, doc: In credits of 64 bytes. }
      - { name: starvation-threshold, type: u32 }
      - { name: starvation-delay, type: u32, doc: In the form of a table entry. }
      - { name: marking-rate, type: u32 }
  -
    name: cc-switch-port
    attributes:
      - { name: port, type: u32 }
      - { name: valid, type: u32 }
      - { name: control-type, type: u32, doc: "0 for marking, 1 for credit starvation." }
      - { name: threshold, type: u32 }
      - { name: packet-size, type: u32 }
      - { name: marking-rate, type: u32 }
  -
    name: cc-ca
    doc: The head of an HCA's setting; each sl nest is a part of it.
    attributes:
      - { name: port-control, type: u32 }
      - { name: control-map, type: u32 }
  -
    name: cc-sl
    attributes:
      - { name: sl, type: u32 }
      - { name: timer, type: u32, doc: In steps of 1.024 us. }
      - { name: increase, type: u32 }
      - { name: trigger-threshold, type: u32 }
      - { name: min, type: u32 }
  -
    name: cc-table
    attributes:
      - { name: limit, type: u32, doc: The last index in use. A write gives it only with block. }
      - { name: block, type: u32, doc: "Write only this block, of up to 64 entries." }
      -
        name: entries
        type: binary
        doc: 16 bits each, big-endian; the top 2 are the shift, the rest the multiplier.
  -
    name: cc-timestamp
    attributes:
      - { name: timestamp, type: u32, doc: In steps of 1.024 us. }
  -
    name: cc-nv-info
    doc: NVIDIA's EnhancedCongestionInfo, 0xff00.
    attributes:
      - { name: ver0-supported, type: u32 }
      - { name: ver1-supported, type: u32 }
      - { name: capability-mask, type: u64 }
      - { name: unknown-bits, type: binary }
      - { name: pad, type: pad }
  -
    name: cc-nv-switch
    doc: NVIDIA's CongestionSwitchGeneralSettings, 0xff08.
    attributes:
      - { name: en, type: u32 }
      - { name: aqs-weight, type: u32 }
      - { name: aqs-time, type: u32 }
      - { name: cap-total-buffer-size, type: u32, doc: In bytes. Read only. }
      - { name: cap-cc-profile-step-size, type: u32, doc: In KB. Read only. }
      - { name: unknown-bits, type: binary }
  -
    name: cc-nv-hca
    doc: NVIDIA's CongestionHCAGeneralSettings, 0xff20.
    attributes:
      - { name: en-notify, type: u32 }
      - { name: en-react, type: u32 }
      - { name: en-cc-per-plane, type: u32 }
      - { name: unknown-bits, type: binary }
  -
    name: cc-nv-rp
    doc: NVIDIA's CongestionHCARPParameters, 0xff21.
    attributes:
      - { name: clamp-tgt-rate, type: u32 }
      - { name: clamp-tgt-rate-after-time-inc, type: u32 }
      - { name: rpg-time-reset, type: u32, doc: In us. }
      - { name: rpg-byte-reset, type: u32 }
      - { name: rpg-threshold, type: u32 }
      - { name: rpg-max-rate, type: u32, doc: In Mb/s. }
      - { name: rpg-ai-rate, type: u32, doc: In Mb/s. }
      - { name: rpg-hai-rate, type: u32, doc: In Mb/s. }
      - { name: rpg-gd, type: u32 }
      - { name: rpg-min-dec-fac, type: u32, doc: In percent. }
      - { name: rpg-min-rate, type: u32, doc: In Mb/s. }
      - { name: rate-to-set-on-first-cnp, type: u32, doc: In Mb/s. }
      - { name: dce-tcp-g, type: u32, doc: In steps of 1/1024. }
      - { name: dce-tcp-rtt, type: u32, doc: In us. }
      - { name: rate-reduce-monitor-period, type: u32, doc: In us. }
      - { name: initial-alpha-value, type: u32, doc: In steps of 1/1024. }
      - { name: unknown-bits, type: binary }
  -
    name: cc-nv-np
    doc: NVIDIA's CongestionHCANPParameters, 0xff22.
    attributes:
      - { name: min-time-between-cnps, type: u32, doc: In us. }
      - { name: rtt-sl-mode, type: u32 }
      - { name: cnp-sl-mode, type: u32 }
      - { name: rtt-resp-sl, type: u32 }
      - { name: cnp-sl, type: u32 }
      - { name: unknown-bits, type: binary }
  -
    name: hold
    doc: The congestion state that the module keeps on a local port.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: pad, type: pad }
      -
        name: state
        type: nest
        nested-attributes: cc-state
        doc: Applied by type. It may not have class-port-info or key.
      - { name: cc-key, type: u64 }
      - { name: m-key, type: u64 }
      - { name: ports-per-block, type: u32 }
      - { name: timeout-ms, type: u32 }
      - { name: retries, type: u32 }
      - { name: enforce, type: flag, doc: Undo drift. }
      - { name: interval-ms, type: u32, doc: Between checks; 60000 if absent. }
      -
        name: settle-ms
        type: u32
        doc: |
          For this long after the port has come up or its subnet manager has
          changed, check each second and undo drift even without enforce. 30000 if absent.
      - { name: released, type: u32, doc: How many profiles hold-del ended. }
      - { name: status, type: nest, nested-attributes: hold-status }
      - { name: guid, type: u64, doc: The port's. }
      - { name: digest, type: u32, doc: The FNV-1a hash of the payload of state as hold-set gave it. }
      - { name: dry-run, type: flag, doc: "Change nothing. Fails with EALREADY if just this is held." }
  -
    name: hold-status
    doc: The counts begin at hold-set, and outlast the device.
    attributes:
      - { name: pad, type: pad }
      - { name: state, type: u32, enum: hold-state }
      - { name: enforce, type: u32 }
      - { name: interval-ms, type: u32 }
      - { name: differences, type: u32, doc: Fields and table entries that differ now. }
      - { name: checks, type: u64 }
      - { name: drifts, type: u64, doc: Times that a held state was found changed. }
      - { name: overwrites, type: u64, doc: Times that different values were overwritten. }
      - { name: failures, type: u64 }
      - { name: detail, type: string, doc: "The failure, or the first difference with both values." }
  -
    name: hold-event
    attributes:
      - { name: event, type: u32, enum: hold-event-type }
      - { name: cause, type: u32, enum: hold-cause }
      - { name: differences, type: u32 }
      - { name: detail, type: string }
  -
    name: records
    doc: Some records of one of the subnet administrator's tables.
    attributes:
      - { name: link, type: nest, nested-attributes: link-record, multi-attr: true }
      - { name: port, type: nest, nested-attributes: port-record, multi-attr: true }
  -
    name: link-record
    doc: One direction of a cable. The LIDs are base LIDs.
    attributes:
      - { name: from-lid, type: u32 }
      - { name: from-port, type: u32 }
      - { name: to-lid, type: u32 }
      - { name: to-port, type: u32 }
  -
    name: port-record
    doc: |
      Part of a PortInfoRecord; a field that is 0 is absent. Widths are masks as
      in PortInfo. Speeds are masks of the kernel's enum ib_port_speed, whichever
      of PortInfo's fields they come from.
    attributes:
      - { name: lid, type: u32 }
      - { name: port, type: u32 }
      - { name: lmc, type: u32 }
      - { name: state, type: u32, enum: port-state }
      - { name: physical-state, type: u32 }
      - { name: width-active, type: u32 }
      - { name: width-enabled, type: u32 }
      - { name: width-supported, type: u32 }
      - { name: speed-active, type: u32 }
      - { name: speed-enabled, type: u32 }
      - { name: speed-supported, type: u32 }
  -
    name: perf
    doc: A job that reads counters. Each target gets a perf-result, in any order.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: pad, type: pad }
      - { name: job-id, type: u32 }
      - { name: timeout-ms, type: u32, doc: For each try; 500 if absent. }
      - { name: retries, type: u32, doc: 5 if absent. }
      - { name: pkey, type: u32, doc: This and the next four are as in the cc set. }
      - { name: sl, type: u32 }
      - { name: paths, type: flag }
      - { name: sa-key, type: u64 }
      - { name: address-age-ms, type: u32 }
      -
        name: counters
        type: u32
        enum: perf-counter
        enum-as-flags: true
        doc: Those that are wanted. Others may come with them.
      - { name: wide, type: flag, doc: "Not needed: error counters always come in their widest form." }
      - { name: tick, type: flag, doc: Ask each switch for the Tick of its PortSamplesControl. }
      - { name: target, type: nest, nested-attributes: perf-target, multi-attr: true }
      - { name: more-jobs, type: flag, doc: As in the cc set. }
      - { name: phy, type: flag, doc: "Read the physical layer from NVIDIA's registers, in place of counters." }
  -
    name: perf-target
    doc: A node, which needs a lid and a port. Without a type, the subnet administrator is asked.
    attributes:
      - { name: pad, type: pad }
      - { name: lid, type: u32 }
      - { name: guid, type: u64, doc: The port's. }
      - { name: type, type: u32, enum: node-type }
      - { name: port, type: nest, nested-attributes: perf-port, multi-attr: true }
      - { name: capabilities, type: u32, doc: "From an earlier result, which saves a Get." }
      - { name: vendor-id, type: u32, doc: "With phy and a type: only NVIDIA's nodes are asked." }
      - { name: vs-key, type: u64, doc: With phy. }
  -
    name: perf-port
    doc: A request has the first two, and a result all but speed.
    attributes:
      -
        name: port
        type: u32
        doc: 255 is the sum over a switch's ports, and is read only where that has 64 bits.
      - { name: speed, type: u32, doc: "The link's, as in port-record. FEC counters are not read without it." }
      - { name: pad, type: pad }
      - { name: time-ns, type: u64, doc: "When the answer came, by CLOCK_MONOTONIC." }
      - { name: values, type: binary, doc: "Eight bytes for each perf-counter, in host byte order." }
      -
        name: bits
        type: binary
        doc: A byte for each perf-counter with its width, or 0 if it was not read.
  -
    name: perf-result
    doc: A second result for a target replaces the first, whose LID has turned out to be wrong.
    attributes:
      - { name: target, type: u32, doc: "Which of the request's targets, counted from 0." }
      - { name: reason, type: string, doc: Why some or all of its ports are absent. }
      - { name: tick, type: u32 }
      - { name: port, type: nest, nested-attributes: perf-port, multi-attr: true }
      -
        name: capabilities
        type: u32
        doc: The agent's CapabilityMask, and above it the low half of its CapabilityMask2.
      -
        name: moved
        type: flag
        doc: Its LID has changed, or a subnet manager has started within address-age-ms.
      - { name: phy, type: nest, nested-attributes: phy, multi-attr: true }
  -
    name: phy
    doc: |
      The physical layer of one port. What is zero or empty is left out, and parts
      says what is known. A port without a speed in the request is taken to be down,
      and has no statistics. Arrays have eight lanes, in host byte order.
    attributes:
      - { name: pad, type: pad }
      - { name: port, type: u32 }
      - { name: parts, type: u32, enum: phy-part }
      - { name: age-ms, type: u64, doc: Since the statistics were last cleared. }
      - { name: bits, type: u64 }
      - { name: symbol-errors, type: u64, doc: On chips before HDR these are the effective errors. }
      - { name: effective-errors, type: u64 }
      - { name: lane-errors, type: binary, doc: "Raw errors, in eight bytes each." }
      - { name: raw-ber, type: u32, doc: A negated exponent of ten in bits 15-8 and a digit in bits 3-0. }
      - { name: effective-ber, type: u32 }
      - { name: symbol-ber, type: u32 }
      - { name: fec, type: u32, doc: "This and cable-type are numbered as in the register PDDR." }
      - { name: cable-type, type: u32 }
      - { name: vendor, type: string }
      - { name: part-number, type: string }
      - { name: serial-number, type: string }
      - { name: temperature, type: s32, doc: In 1/256 of a degree Celsius. }
      - { name: temperature-low, type: s32, doc: "This and the other limits are the module's alarm limits." }
      - { name: temperature-high, type: s32 }
      - { name: lanes, type: u32, doc: How many of the module's lanes belong to the port. }
      - { name: rx-power, type: binary, doc: "Microwatts, in two bytes each." }
      - { name: rx-power-low, type: u32 }
      - { name: rx-power-high, type: u32 }
      - { name: tx-power, type: binary }
      - { name: tx-power-low, type: u32 }
      - { name: tx-power-high, type: u32 }
      - { name: down-blame, type: u32, doc: "Whose receiver took the link down: 1 this end's, 2 the other's." }
      - { name: down-reason, type: u32, doc: Numbered as in PDDR. }
      - { name: far-down-reason, type: u32 }
      - { name: cage, type: u32, doc: The label on a switch's panel. }
      - { name: cage-port, type: u32, doc: "From 1, if the cage has several." }
      - { name: cage-split, type: u32, doc: "From 1, if that port is split." }

operations:
  list:
    -
      name: port-get
      doc: List the local ports and what each can do.
      attribute-set: port
      dump:
        reply:
          attributes: [ dev-index, device, port, kind, link, ability, mads, cc-attributes,
                        sm-guid, sm-confirmed ]
    -
      name: job-get
      doc: |
        Fetch the results that a job of this socket has so far, one to a message
        and each only once. A message without a result, which the last always is,
        holds the job's state; once that has said finished, the job is gone.
      attribute-set: job
      flags: [ admin-perm ]
      dump:
        request:
          attributes: [ id, notify ]
        reply:
          attributes:
            - id
            - targets
            - done
            - finished
            - error
            - reason
            - node
            - class-port-info
            - trap
            - cc-result
            - records
            - perf-result
    -
      name: job-cancel
      doc: Wind down a job of this socket. Its results remain to be fetched.
      attribute-set: job
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ id ]
    -
      name: job-ntf
      doc: Sent to a job's socket when the job has finished or has many results waiting, if job-get has asked for it.
      attribute-set: job
      event:
        attributes: [ id ]
    -
      name: node-get
      doc: |
        Start a job with a node result for the port that has this GUID or LID,
        or for every port if neither is given.
      attribute-set: sa
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries, lid, guid, key ]
        reply:
          attributes: [ job-id ]
    -
      name: sa-get
      doc: Start a job whose one result is the subnet administrator's class-port-info.
      attribute-set: sa
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries ]
        reply:
          attributes: [ job-id ]
    -
      name: trap-send
      doc: |
        Start a job that sends one trap to the port's subnet manager, and whose
        one result is its outcome. The notice needs trap, or generic as 0; what
        else it leaves out takes the port's own values. The request is refused
        with EINVAL or ERANGE for a bad field or one that takes force, EOPNOTSUPP
        without an SMI, and ENETDOWN without a link, LID or subnet manager. The
        job fails with EBUSY if the trap is over the budget.
      attribute-set: trap
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, notice, force, dry-run ]
        reply:
          attributes: [ job-id ]
    -
      name: trap-get
      doc: List the budget and the counts of each port that has an SMI.
      attribute-set: trap
      dump:
        reply:
          attributes: [ dev-index, device, port, stats ]
    -
      name: watch-set
      doc: Change the given settings of a port's link watch, all or none.
      attribute-set: watch
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, settings, sa-key, in-use-auto ]
    -
      name: watch-get
      doc: Show what each port's link watch knows, without asking the hardware.
      attribute-set: watch
      dump:
        reply:
          attributes: [ dev-index, device, port, settings, status, counter, finding, link, mads,
                        kind, peer, peer-counter, defaults, in-use-auto ]
    -
      name: event-get
      doc: |
        Fetch one batch from the history. A batch fits one datagram, so that a
        reader who stops does not hold the module; ask again while next is not
        above last.
      attribute-set: event
      flags: [ admin-perm ]
      dump:
        request:
          attributes: [ dev-index, device, port, next, filter ]
        reply:
          attributes: &event-batch
            - dev-index
            - device
            - port
            - sequence
            - time-ns
            - missed
            - next
            - last
            - ended
            - notice
            - inform
            - trap
            - watch
            - hold
            - load
            - node
            - health
            - fleet
    -
      name: event-follow
      doc: |
        Ask for one batch as event-ntf, as soon as there is something to put in
        it. Ask again once it has been read.
      attribute-set: event
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, next, filter ]
    -
      name: event-ntf
      doc: Sent to a socket that has asked with event-follow.
      attribute-set: event
      event:
        attributes: *event-batch
    -
      name: inform-new
      doc: |
        Add a record to a port, or find the same one there. It outlives the
        socket; inform-get shows what has become of it.
      attribute-set: inform
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, kind, filter, sa-key, guid, pkey, sources,
                        all-ports, health, any-source, dry-run ]
        reply:
          attributes: [ id, existed ]
    -
      name: inform-del
      doc: Remove a record, named by its id alone or as for inform-new.
      attribute-set: inform
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ id, dev-index, device, port, kind, filter, guid, pkey, sources, all-ports,
                        health, any-source, dry-run ]
        reply:
          attributes: [ id ]
    -
      name: inform-get
      doc: |
        List the records, or the one with this id. That one's sources come too,
        in further messages that have only id and sources.
      attribute-set: inform
      flags: [ admin-perm ]
      dump:
        request:
          attributes: [ id ]
        reply:
          attributes: [ dev-index, device, port, id, kind, filter, guid, pkey, sources, state,
                        reason, notices, source-count, socket, all-ports, health, any-source ]
    -
      name: inform-stats-get
      doc: Count what each port has received and forwarded.
      attribute-set: inform-stats
      dump:
        reply:
          attributes: [ dev-index, device, port, counts ]
    -
      name: cc-get
      doc: Start a job that reads congestion attributes.
      attribute-set: cc
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries, cc-key, m-key, pkey, sl,
                        sm-lid, ports-per-block, by-type, target, attributes, switch-port,
                        show-key, paths, sa-silent, sa-key, address-age-ms, more-jobs ]
        reply:
          attributes: [ job-id ]
    -
      name: cc-set
      doc: |
        Start a job that brings each target to its state, or compares it. If it is
        cancelled, nodes already written to are finished, and targets not begun
        get no result.
      attribute-set: cc
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries, cc-key, m-key, pkey, sl,
                        sm-lid, ports-per-block, by-type, target, state, mode, paths,
                        sa-silent, sa-key, address-age-ms, more-jobs, dry-run, undo,
                        failed-before, skip-unsupported, done-before ]
        reply:
          attributes: [ job-id ]
    -
      name: hold-set
      doc: Hold a state on a port, in place of any held before. Does not wait for the port.
      attribute-set: hold
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, state, cc-key, m-key, ports-per-block,
                        timeout-ms, retries, enforce, interval-ms, settle-ms, dry-run ]
    -
      name: hold-del
      doc: |
        Stop holding a port's state, and leave it as it is. With no port named,
        do so on all, those whose device is gone included.
      attribute-set: hold
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port ]
        reply:
          attributes: [ released ]
    -
      name: hold-get
      doc: |
        List the ports that hold a state. One whose device has gone has the name
        that it last had, the dev-index 0xffffffff and the state waiting.
      attribute-set: hold
      dump:
        reply:
          attributes: [ dev-index, device, port, status, guid, digest ]
    -
      name: watch-clear
      doc: |
        After a repair, forget what was found on a port and clear its saturated
        counters. Fails with ETIMEDOUT if the driver does not answer within 5 s.
      attribute-set: watch
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, note ]
    -
      name: watch-leave-out
      doc: Take a port that is down out of use until it next becomes active.
      attribute-set: watch
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port ]
    -
      name: link-record-get
      doc: Start a job whose records results hold every LinkRecord. InfiniBand only.
      attribute-set: sa
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries, key ]
        reply:
          attributes: [ job-id ]
    -
      name: port-record-get
      doc: The same for every PortInfoRecord.
      attribute-set: sa
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries, key ]
        reply:
          attributes: [ job-id ]
    -
      name: perf-get
      doc: |
        Start a job that reads the counters of the targets' ports, with Gets only
        and one outstanding at a node. InfiniBand only.
      attribute-set: perf
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, retries, pkey, sl, paths, sa-key,
                        address-age-ms, counters, wide, tick, target, more-jobs, phy ]
        reply:
          attributes: [ job-id ]
    -
      name: evidence-get
      doc: What each port's verdict rests on, also for ports whose device has gone.
      attribute-set: evidence
      dump:
        reply:
          attributes: [ dev-index, device, port, owner, item, absent ]
    -
      name: evidence-set
      doc: |
        Give a port the evidence of an earlier load of the module, with at most 512
        items. Only the first request for a port has any effect. A request with
        save-error alone tells how saving the evidence of all ports went.
      attribute-set: evidence
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ owner, item, save-error ]
