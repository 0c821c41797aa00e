# SPDX-License-Identifier: GPL-2.0-only
"""usage: compare.py CORRECTED RELEASED OTHER

Print what a step of the tour printed in the transcript RELEASED and not in
OTHER. Further lines and further JSON members are no break, and neither is
what ADDED lists.
"""
import collections
import json
import re
import sys

# Values that follow from the clock, from how many MADs a job takes, or from how
# many events came before. Their names and their form still count.
VARYING = [
    (r"/tmp/tmp\.\w+", "TMP"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME"),
    (r"(?i)((?:timestamp|down_time_ms|length_ms|\.sequence|mads\.sent|mads +sent)[ .:=]+|^TIME #)\d+", r"\1N"),
    (r"((?:timestamp_seconds|flap_seconds_total|mads_sent_total)"
     r"(?:{.*} |\.samples\[]\.value = \"))[\d.]+", r"\1N"),
]

# Names and advice that lines have gained. The rest of such a line must stay as it was.
ADDED = [
    r"; cable: \S+ <-> \S+$",
    r" \(what this port receives is damaged: [^)]*\)",
    r" peer=\S+ peer_guid=\w+ peer_port=\d+$",
    r"(?<=alike: 1-3,8) \(\S+\)$",
]


def members(value, path):
    if isinstance(value, dict):
        for name, member in value.items():
            yield from members(member, f"{path}.{name}")
    elif isinstance(value, list) and value:
        for item in value:
            yield from members(item, f"{path}[]")
    else:
        yield f"{path} = {json.dumps(value)}"


def facts(output):
    try:
        documents = [json.loads(output)]
    except ValueError:
        if not output.startswith("{"):
            return output.splitlines()
        documents = map(json.loads, output.splitlines())
    return [fact for document in documents for fact in members(document, "")]


def steady(text):
    for pattern, name in VARYING:
        text = re.sub(pattern, name, text)
    return re.sub("|".join(ADDED), "", text)


def read(name):
    with open(name, encoding="utf-8") as file:
        steps = re.split(r"^\$ (.*)\n", file.read(), flags=re.M)[1:]
    return [(steady(command), collections.Counter(map(steady, facts(output))))
            for command, output in zip(steps[::2], steps[1::2])]


with open(sys.argv[1], encoding="utf-8") as lines:
    corrected = [line.rstrip("\n") for line in lines if line.strip() and line[0] != "#"]
released, other = read(sys.argv[2]), read(sys.argv[3])
if [command for command, _ in released] != [command for command, _ in other]:
    sys.exit("the transcripts have different steps")

status = 0
for (command, before), (_, after) in zip(released, other):
    for fact in before - after:
        if not any(re.search(pattern, f"{command}: {fact}") for pattern in corrected):
            print(f"{command}: {fact}")
            status = 1
sys.exit(status)
