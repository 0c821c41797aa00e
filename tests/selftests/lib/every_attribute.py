# SPDX-License-Identifier: GPL-2.0-only
"""Send each request attribute of the spec alone. A handler may refuse it, but no policy."""
import sys

from lib import NlError, YnlFamily

family = YnlFamily(sys.argv[1], "")


def sample(attr):
    length = attr.get("checks", {}).get("exact-len", 0)
    return {"flag": True, "string": "x", "nest": {}, "binary": bytes(length)}.get(attr["type"], 1)


def policy_refuses(op, kind, name):
    request = {name: sample(op.attr_set[name].yaml)}
    # This client cannot take a notification while it waits for an ack.
    if op.name == "event-follow":
        request["next"] = 1 << 40
    try:
        getattr(family, kind)(op.name, request)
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
