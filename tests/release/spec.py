# SPDX-License-Identifier: GPL-2.0-only
"""usage: spec.py RELEASED TODAY

Print what a released netlink spec states and today's does not.
"""
import sys

import yaml


def facts(node, path=()):
    if isinstance(node, dict):
        for key, value in node.items():
            if key != "doc":
                yield from facts(value, path + (key,))
    elif isinstance(node, list):
        for item in node:
            # An enum's entry is a bare name until it gets a doc.
            item = item if isinstance(item, dict) else {"name": item}
            yield from facts(item, path + (item["name"],))
    else:
        yield " ".join(map(str, path + (node,)))


def read(name):
    with open(name, encoding="utf-8") as file:
        return set(facts(yaml.safe_load(file)))


lost = sorted(read(sys.argv[1]) - read(sys.argv[2]))
print(*lost, sep="\n")
sys.exit(bool(lost))
