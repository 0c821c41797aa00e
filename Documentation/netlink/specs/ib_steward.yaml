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
