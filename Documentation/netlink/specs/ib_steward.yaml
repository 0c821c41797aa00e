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
               receive-errors, link-downs, pkey-violations, qkey-violations ]
  -
    name: counter-state
    type: enum
    entries:
      -
        name: ok
        doc: counting
      -
        name: unsupported
        doc: a port of this kind has no such counter
      -
        name: unreadable
        doc: the last attempt to read it failed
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
        doc: it had, and the stable spell is not over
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
    name: watch-event-kind
    type: enum
    entries: [ link-down, link-flap, threshold, counter-saturated, counter-reset,
               counter-unreadable, counter-readable, counter-cleared, counter-clear-failed ]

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
      - { name: targets, type: u32, doc: "How many results to expect, or 0 if unknown." }
      - { name: done, type: u32, doc: How many there have been. }
      - { name: finished, type: flag }
      - { name: error, type: u32, doc: The errno of a job that failed as a whole. }
      - { name: reason, type: string }
      - { name: node, type: nest, nested-attributes: node }
      - { name: class-port-info, type: nest, nested-attributes: class-port-info }
      - { name: trap, type: nest, nested-attributes: trap-result }
  -
    name: sa
    doc: A question to the subnet administrator.
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: job-id, type: u32 }
      - { name: timeout-ms, type: u32, doc: For each try; 1000 if absent. }
      - { name: retries, type: u32, doc: 2 if absent. }
      - { name: lid, type: u32 }
      - { name: guid, type: u64 }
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
      - { name: cc-key, type: u64, doc: Never sent by the module. }
      - { name: data, type: binary, doc: Trailing zeros may be left out. }
  -
    name: trap
    attributes:
      - { name: dev-index, type: u32 }
      - { name: device, type: string }
      - { name: port, type: u32 }
      - { name: job-id, type: u32 }
      - { name: timeout-ms, type: u32, doc: How long to wait for a TrapRepress; 1000 if absent. }
      - { name: notice, type: nest, nested-attributes: notice }
      - { name: force, type: flag, doc: Send it even if it is untrue or over the budget. }
      - { name: stats, type: nest, nested-attributes: trap-stats }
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
  -
    name: watch-status
    attributes:
      - { name: pad, type: pad }
      - { name: health, type: u32, enum: health }
      - { name: grace-left-s, type: u32 }
      - { name: flaps, type: u64, doc: How often the link went down and came back. }
      - { name: flaps-of-unknown-length, type: u64 }
      - { name: flap-total-ms, type: u64, doc: The sum of the known lengths. }
      - { name: last-down-time-ms, type: u64, doc: Since 1970; absent if the link never went down. }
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

operations:
  list:
    -
      name: port-get
      doc: List the local ports and what each can do.
      attribute-set: port
      dump:
        reply:
          attributes: [ dev-index, device, port, kind, link, ability, mads ]
    -
      name: job-get
      doc: |
        Fetch the results that a job of this socket has so far, one to a message
        and each only once. The last message holds the job's state instead; once
        that has said finished, the job is gone.
      attribute-set: job
      flags: [ admin-perm ]
      dump:
        request:
          attributes: [ id ]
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
      doc: Sent to a job's socket when the job has finished.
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
          attributes: [ dev-index, device, port, timeout-ms, retries, lid, guid ]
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
        else it leaves out takes the port's own values. A trap that is refused
        fails the job: EINVAL, a bad field or one that takes force; EOPNOTSUPP,
        no SMI; ENETDOWN, no link, LID or subnet manager; EBUSY, over the budget.
      attribute-set: trap
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ dev-index, device, port, timeout-ms, notice, force ]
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
          attributes: [ dev-index, device, port, settings ]
    -
      name: watch-get
      doc: Show what each port's link watch knows, without asking the hardware.
      attribute-set: watch
      dump:
        reply:
          attributes: [ dev-index, device, port, settings, status, counter, finding ]
