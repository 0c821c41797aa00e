# SPDX-License-Identifier: GPL-2.0-only
"""Name each schema on standard input that is no attribute set of the spec."""
import collections
import sys

import yaml

with open(sys.argv[1], encoding="utf-8") as spec:
    sets = {
        entry["name"]: {
            (str(number), attribute["name"].replace("-", "_"), attribute["type"])
            for number, attribute in enumerate(entry["attributes"], 1)
        }
        for entry in yaml.safe_load(spec)["attribute-sets"]
        if "subset-of" not in entry
    }

schemas = collections.defaultdict(set)
for line in sys.stdin:
    schema, *field = line.split()
    schemas[schema].add(tuple(field))

strays = 0
for schema, fields in schemas.items():
    nearest = min(sets, key=lambda name, fields=fields: len(fields - sets[name]))
    if fields - sets[nearest]:
        print(f"{schema}: {nearest} lacks {sorted(fields - sets[nearest])}")
        strays += 1
sys.exit(1 if strays else 0)
