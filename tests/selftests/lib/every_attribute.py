# SPDX-License-Identifier: GPL-2.0-only
"""Send each request attribute of the spec alone. A handler may refuse it, but no policy."""
import socket
import sys

from lib import NlError, YnlFamily
from lib.ynl import Netlink

family = YnlFamily(sys.argv[1], "")


def sample(attr):
    length = attr.get("checks", {}).get("exact-len", 0)
    return {"flag": True, "string": "x", "nest": {}, "binary": bytes(length)}.get(attr["type"], 1)


def policy_refuses(op, kind, name):
    # This client cannot take the notifications that an earlier request may have asked for.
    family.sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, Netlink.NETLINK_GENERIC)
    for option in Netlink.NETLINK_CAP_ACK, Netlink.NETLINK_EXT_ACK:
        family.sock.setsockopt(Netlink.SOL_NETLINK, option, 1)
    try:
        getattr(family, kind)(op.name, {name: sample(op.attr_set[name].yaml)})
    except NlError as refusal:
        return "bad-attr" in (refusal.nl_msg.extack or {})
    return False


requests = [(op, kind, name) for op in family.ops.values() for kind in ("do", "dump")
            for name in op.yaml.get(kind, {}).get("request", {}).get("attributes", [])]
refused = [f"{op.name} {name}" for op, kind, name in requests if policy_refuses(op, kind, name)]
assert len(requests) > 100 and not refused, refused

# What only a reply has.
assert policy_refuses(family.ops["trap-send"], "do", "stats")
assert policy_refuses(family.ops["job-get"], "dump", "finished")
