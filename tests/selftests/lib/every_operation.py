# SPDX-License-Identifier: GPL-2.0-only
"""Drive each operation of the spec once. The client raises on an attribute that the spec lacks."""
import sys
import time

from lib import NlError, YnlFamily

family = YnlFamily(sys.argv[1], "")
hca_lid = int(sys.argv[2])
port = {"device": "sfab1", "port": 1}
used = set()


def do(name, request):
    used.add(name)
    return family.do(name, request)


def dump(name, request=None):
    used.add(name)
    return family.dump(name, request or {})


def of_port(name):
    return next(reply for reply in dump(name) if reply["device"] == "sfab1")


def notifications(name):
    family.check_ntf()
    found = [entry["msg"] for entry in family.async_msg_queue if entry["name"] == name]
    if found:
        used.add(name)
    return found


def results(reply, nest):
    found = []
    while True:
        time.sleep(0.1)
        messages = dump("job-get", {"id": reply["job-id"]})
        found += [message[nest] for message in messages if nest in message]
        if messages[-1].get("finished"):
            assert "error" not in messages[-1], messages
            return found


shown = of_port("port-get")
assert shown["kind"] == "infiniband" and shown["link"]["state"] == "active", shown

nodes = results(do("node-get", port), "node")
assert {"lid": hca_lid, "description": "h1"}.items() <= next(
    node for node in nodes if node["lid"] == hca_lid).items(), nodes
assert results(do("sa-get", port), "class-port-info")[0]["class-version"] == 2

links = [link for batch in results(do("link-record-get", port), "records") for link in batch["link"]]
assert any(link["from-lid"] == hca_lid and link["to-port"] == 1 for link in links), links
ports = [info for batch in results(do("port-record-get", port), "records") for info in batch["port"]]
assert next(info for info in ports if info["lid"] == hca_lid)["state"] == "active", ports
request = {"counters": ["xmit-data"], "target": [{"lid": hca_lid, "port": [{"port": 1}]}]}
sample = results(do("perf-get", port | request), "perf-result")[0]["port"][0]
assert sample["bits"][0] == 16 and sample["bits"][13] == 64, sample
request = {"phy": True, "target": request["target"]}
assert results(do("perf-get", port | request), "perf-result") == [{"target": 0}]

record = do("inform-new", port | {"kind": "subscribe", "filter": {"trap": 144}})
assert dump("inform-get")[0]["filter"]["trap"] == 144
assert of_port("inform-stats-get")["counts"]["subscriptions"] == 1

trap = results(do("trap-send", port | {"notice": {"trap": 129, "port": 3}}), "trap")[0]
assert trap["details"]["outcome"] == "unconfirmed" and trap["notice"]["port"] == 3, trap
assert of_port("trap-get")["stats"]["traps-sent"] == 1
assert do("inform-del", {"id": record["id"]})["id"] == record["id"]

do("watch-set", port | {"settings": {"window-s": 77}})
assert of_port("watch-get")["settings"]["window-s"] == 77

target = {"target": [{"lid": hca_lid}]}
state = {"sl": [{"sl": 2, "timer": 150}], "table": {"entries": "00004007"}}
assert "failure" not in results(do("cc-set", port | target | {"state": [state]}), "cc-result")[0]
read = results(do("cc-get", port | target), "cc-result")[0]["state"]
assert read["sl"][2]["timer"] == 150 and read["table"]["entries"] == b"\x00\x00\x40\x07", read

job = do("cc-get", port | {"target": [{"lid": 999, "type": "hca"}]})
do("job-cancel", {"id": job["job-id"]})
time.sleep(0.1)
assert dump("job-get", {"id": job["job-id"]})[-1]["finished"]

job = do("cc-get", port | {"target": [{"lid": 999, "type": "hca"}]})
assert "finished" not in dump("job-get", {"id": job["job-id"], "notify": True})[-1]
time.sleep(10)
assert notifications("job-ntf") == [{"id": job["job-id"]}]

do("hold-set", port | {"state": state})
time.sleep(2)
assert of_port("hold-get")["status"]["state"] == "held"
assert do("hold-del", {})["released"] == 1

do("watch-clear", port | {"note": "new cable"})
owner = of_port("evidence-get")["owner"]
do("evidence-set", {"owner": owner | {"node-guid": 7}, "item": [{"kind": "relapses", "count": 3}]})
assert dump("evidence-get")[-1]["item"] == [{"kind": "relapses", "count": 3}]
try:
    do("watch-leave-out", port)
    sys.exit("a port that is up was left out")
except NlError as refusal:
    assert refusal.nl_msg.extack["msg"] == "its link is up", refusal

events = dump("event-get")
topics = {topic for event in events for topic in event}
assert {"trap", "notice", "inform", "hold", "next"} <= topics, topics

# This client cannot take a notification while it waits for an ack, so the event comes later.
do("event-follow", {"next": events[-1]["next"]})
with open("/sys/class/infiniband/sfab1/steward/1/trap", "w", encoding="ascii") as sysfs:
    sysfs.write("130")
time.sleep(2)
assert notifications("event-ntf")[0]["notice"]["trap"] == 130

try:
    do("trap-send", {"device": "none", "port": 1})
    sys.exit("a trap went out on a device that does not exist")
except NlError as refusal:
    assert refusal.nl_msg.extack["msg"] == "no such RDMA device", refusal

assert used == set(family.msgs), set(family.msgs) - used
