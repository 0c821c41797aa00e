// SPDX-License-Identifier: GPL-2.0-only
/*
 * A node without a disk forgets at a reboot which ports it had, which had
 * relapsed and which used to be faster, and so looks well. Only the scheduler's
 * reason for the drain is left, which therefore ends with all that:
 *
 *	[ibsteward v1 mlx5_0/1:relapse mlx5_1/1:downgraded mlx5_2/1]
 *
 * It lists the sound ports too, since an adapter that is missing at boot leaves
 * its name to the next one.
 */
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/nl/evidence.h"
#include "drain.h"

#define MARK		"[ibsteward "
#define VERSION		"v1"
#define RELAPSE		":relapse"
#define DOWNGRADED	":downgraded"

struct event_search {
	u64 next;
	u64 last;
	bool found;
};

static struct owed_port *owed;
static size_t owed_count;

static struct owed_port *find_owed(const char *device, u32 num)
{
	struct owed_port *entry;

	array_for_each(entry, owed, owed_count) {
		if (entry->num == num && !strcmp(entry->device, device))
			return entry;
	}
	return NULL;
}

static struct owed_port *owe(const char *device, u32 num)
{
	struct owed_port *entry = find_owed(device, num);

	if (entry)
		return entry;
	owed = array_grow(owed, owed_count, sizeof(*owed));
	owed[owed_count] = (struct owed_port) { format("%s", device), num };
	return &owed[owed_count++];
}

static bool skip(const char **text, const char *word)
{
	if (strncmp(*text, word, strlen(word)))
		return false;
	*text += strlen(word);
	return true;
}

int drain_read_reason(const char *reason, struct steward_error *error)
{
	char device[STEWARD_DEVICE_NAME_LEN + 1], num[4];
	const char *mark = NULL, *at;
	struct owed_port *entry;
	int len;

	while (owed_count)
		free(owed[--owed_count].device);

	/* A switch's description comes earlier, and may say anything. */
	for (at = reason; (at = strstr(at, MARK)); at++)
		mark = at;
	if (!mark)
		return 0;

	at = mark;
	if (!skip(&at, MARK VERSION) || (*at != ' ' && *at != ']'))
		return steward_fail(error, -EINVAL, "--drain-reason is not of version " VERSION);
	while (*at != ']') {
		if (*at != ' ' || sscanf(at, " %63[^/]/%3[0-9]%n", device, num, &len) != 2)
			return steward_fail(error, -EINVAL, "--drain-reason has a damaged list");
		if (owed_count == SELECTOR_MAX_TERMS)
			return steward_fail(error, -E2BIG, "--drain-reason lists at most %d ports",
					    SELECTOR_MAX_TERMS);
		at += len;
		entry = owe(device, atoi(num));
		entry->relapsed = skip(&at, RELAPSE);
		entry->downgraded = skip(&at, DOWNGRADED);
	}
	return 0;
}

static void take_event(struct nlattr *attrs, void *context)
{
	struct nlattr *watch = attr_find(attrs, IB_STEWARD_A_EVENT_WATCH);
	struct event_search *search = context;

	search->found |= attr_u32(watch, IB_STEWARD_A_WATCH_EVENT_EVENT) ==
			 IB_STEWARD_WATCH_EVENT_KIND_PORT_CLEARED;
	if (attr_find(attrs, IB_STEWARD_A_EVENT_NEXT)) {
		search->next = attr_u64(attrs, IB_STEWARD_A_EVENT_NEXT);
		search->last = min(search->last, attr_u64(attrs, IB_STEWARD_A_EVENT_LAST));
	}
}

/* Since the module was loaded. Of a relapse after that, it would still know. */
static bool was_cleared(const struct owed_port *entry)
{
	struct event_search search = { .next = 1, .last = U64_MAX };
	struct nl_msg *msg;

	while (!search.found && search.next <= search.last) {
		msg = request_new_dump(IB_STEWARD_CMD_EVENT_GET);
		request_put(msg, IB_STEWARD_A_EVENT_DEVICE, entry->device,
			    strlen(entry->device) + 1);
		request_put_u32(msg, IB_STEWARD_A_EVENT_PORT, entry->num);
		request_put_u64(msg, IB_STEWARD_A_EVENT_NEXT, search.next);
		request_send(msg, take_event, &search);
	}
	return search.found;
}

static bool has_item(const struct evidence *evidence, enum ib_steward_evidence_kind kind)
{
	const struct steward_record *item;

	array_for_each(item, evidence->items, evidence->count) {
		if (steward_record_get(item, IB_STEWARD_A_EVIDENCE_ITEM_KIND) == kind)
			return true;
	}
	return false;
}

static const struct port *find_port(const char *device, u32 num)
{
	size_t count;
	const struct port *port, *ports = ports_known(&count);

	array_for_each(port, ports, count) {
		if (port->num == num && !strcmp(port->device, device))
			return port;
	}
	return NULL;
}

static void forgive(struct owed_port *entry)
{
	if (!entry)
		return;
	free(entry->device);
	memmove(entry, entry + 1, (owed + --owed_count - entry) * sizeof(*entry));
}

static void update_present(const struct port *port, const struct evidence *evidence)
{
	struct owed_port *entry = find_owed(port->device, port->num);
	const struct port_watch *watch = port->watch;
	const struct steward_finding *slow;

	/* It comes and goes by design, so it is not owed, nor passes for a port that is. */
	if (steward_record_get(&watch->parts[PART_STATUS],
			       IB_STEWARD_A_WATCH_STATUS_VIRTUAL_FUNCTION))
		return;
	/* An Ethernet port is also out of use if it has not come up, which is nobody's choice. */
	if (!port->selected ||
	    (!watch_in_use(watch) &&
	     (!watch->in_use_auto || has_item(evidence, IB_STEWARD_EVIDENCE_KIND_LEFT_OUT)))) {
		forgive(entry);
		return;
	}
	if (!entry && !has_item(evidence, IB_STEWARD_EVIDENCE_KIND_CABLED) &&
	    !evidence_get(evidence, IB_STEWARD_A_EVIDENCE_OWNER_IN_USE))
		return;

	entry = owe(port->device, port->num);
	entry->present = true;
	slow = findings_find(watch->findings, watch->finding_count,
			     IB_STEWARD_FINDING_KIND_DOWNGRADED);
	entry->downgraded |= slow && slow->health == IB_STEWARD_HEALTH_CRITICAL;
	if (findings_find(watch->findings, watch->finding_count, IB_STEWARD_FINDING_KIND_RELAPSE))
		entry->relapsed = true;
	else if (entry->relapsed)
		entry->relapsed = !has_item(evidence, IB_STEWARD_EVIDENCE_KIND_REPLACED) &&
				  !was_cleared(entry);
}

/* The module does not miss a port that was cleared or replaced, nor one that it never saw up. */
static bool is_given_up(const struct evidence *absent)
{
	return absent->health == IB_STEWARD_HEALTH_OK &&
	       (!absent->count || has_item(absent, IB_STEWARD_EVIDENCE_KIND_CABLED));
}

void drain_update(void)
{
	const struct port *vanished, *port;
	struct evidence_list list = {};
	const struct evidence *evidence;
	struct steward_error error;
	size_t count;

	if (evidence_fetch(&list, &error) || ports_fetch_vanished(&vanished, &count, &error))
		die(STATUS_FAILED, "%s", error.text);

	array_for_each(evidence, list.ports, list.count) {
		char *device = format_field(&evidence->owner, IB_STEWARD_A_EVIDENCE_OWNER_DEVICE);
		u32 num = evidence_get(evidence, IB_STEWARD_A_EVIDENCE_OWNER_PORT);

		port = find_port(device, num);
		if (port && port->watch && !evidence->absent)
			update_present(port, evidence);
		else if (!port && is_given_up(evidence))
			forgive(find_owed(device, num));
		free(device);
	}
	evidence_free(&list);

	array_for_each(port, vanished, count) {
		if (port->absence)
			owe(port->device, port->num);
	}
}

const struct owed_port *drain_owed_ports(size_t *count)
{
	*count = owed_count;
	return owed;
}

const struct owed_port *drain_find(const struct port *port)
{
	const struct owed_port *entry = find_owed(port->device, port->num);

	return entry && entry->present ? entry : NULL;
}

void drain_print_ports(void)
{
	const struct owed_port *entry;

	fputs(MARK VERSION, stdout);
	array_for_each(entry, owed, owed_count) {
		char *device = format_escaped(entry->device);

		printf(" %s/%u%s%s", device, entry->num, entry->relapsed ? RELAPSE : "",
		       entry->downgraded ? DOWNGRADED : "");
		free(device);
	}
	putchar(']');
}
