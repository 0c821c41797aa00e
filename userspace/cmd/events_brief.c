// SPDX-License-Identifier: GPL-2.0-only
/* Events as short sentences, with names in place of GUIDs. */
#include <search.h>
#include <time.h>

#include "kernel/schema/notice.h"
#include "events.h"
#include "userspace/fabric/names.h"
#include "userspace/lib/format.h"
#include "userspace/lib/times.h"

/* How long an SA that has not answered is left alone. */
#define SA_PAUSE_S	300

/*
 * {field} stands for a field's value and {notice} for the notice's sentence. A
 * part in brackets is left out unless each of its fields is there and not false;
 * of parts divided by a bar, the first such one is taken.
 */
struct wording {
	const char *name;
	const char *text;
};

#define FAR_END	"[{far_end} at the far end]"
#define CABLE	"[; cable to {peer}/{peer_port}]"
#define HEALTH_WORDS								\
	"is {health}[, was {previous}][: {counter}|: {cause}][ {found}| {count}]"	\
	"[{far_end} at the far end]" CABLE

static const struct wording event_wordings[] = {
	{ "link_down", "the link went down" CABLE },
	{ "link_flap", "the link was down for [{length_ms}|an unknown time]" CABLE },
	{ "threshold",
	  "{counter} reached {in_window} in {window_s} s" FAR_END
	  "; the threshold is {threshold}" CABLE },
	{ "counter_saturated", "{counter} is stuck at its maximum" FAR_END },
	{ "counter_reset", "someone else cleared {counter}" FAR_END },
	{ "counter_unreadable", "{counter} cannot be read" FAR_END },
	{ "counter_readable", "{counter} can be read again" FAR_END },
	{ "counter_cleared", "cleared {counter}, which was stuck" },
	{ "counter_clear_failed", "could not clear {counter}" },
	{ "port_cleared", "what was found has been cleared[: {note}]" },
	{ "rate_change", "the rate went from {previous_rate_mbps} to {rate_mbps} Mb/s" CABLE },
	{ "peer_change", "the cable now leads to {peer}/{peer_port}" },
	{ "replaced", "the adapter {node_guid} has replaced {previous_node_guid}" },
	{ "health_change", "the port " HEALTH_WORDS },
	{ "health_report", "[{source}|{source_guid}]/{source_port} " HEALTH_WORDS },
	{ "device_added", "the device was added" },
	{ "device_removed", "the device was removed" },
	{ "device_fatal", "the device reported a fatal error" },
	{ "sm_change", "the subnet manager moved from LID {previous_sm_lid} to LID {sm_lid}" },
	{ "sm_reregister",
	  "the subnet manager at LID {sm_lid} asked its clients to register again" },
	{ "settings_changed", "{setting} was changed from {previous} to {value}" },
	{ "fleet_change",
	  "congestion settings were sent[{undo} back, as an undo,] to {written} of {targets} nodes, {failed} failed[{cancelled}, and the job was cut short]; asked by process {pid} of user {uid}"
	},
	{ "trap", "trap to the subnet manager, {outcome}: {notice}[; {reason}]" },
	{ "report", "{notice}" },
	{ "cc_trap", "congestion trap from LID {from_lid}: {notice}" },
	{ "subscribed", "subscription {id} is in force" },
	{ "unsubscribed", "subscription {id} has ended" },
	{ "subscription_gap", "subscription {id} may have missed notices for {gap_ms}: {reason}" },
	{ "subscription_refused", "subscription {id}: {reason}" },
	{ "forwarded", "forwarded to {to_guid}: {notice}" },
	{ "forward_failed", "could not forward to {to_guid}: {notice}; {reason}" },
	{ "hold_applied", "the held profile is in effect" },
	{ "hold_overwrote", "the held profile overwrote other settings[: {detail}]" },
	{ "hold_drift", "the settings no longer match the held profile[: {detail}]" },
	{ "hold_restored", "the settings match the held profile again" },
	{ "hold_failed", "the held profile could not be checked[: {detail}]" },
	{ "hold_gave_up", "gave up holding the profile[: {detail}]" },
	{ "hold_released", "the held profile was released" },
	{}
};

/* A LID may have changed hands since, so only a GID is turned into a name. */
#define ISSUER	"[{issuer_gid}|LID {issuer_lid}]"

static const struct wording notice_wordings[] = {
	{ "gid_in_service", "{gid} joined the subnet" },
	{ "gid_out_of_service", "{gid} left the subnet" },
	{ "multicast_group_created", "multicast group {gid} was created" },
	{ "multicast_group_deleted", "multicast group {gid} was deleted" },
	{ "link_state_change", "a link of " ISSUER " went up or down" },
	{ "local_link_integrity", ISSUER "/{port} has link integrity errors" },
	{ "excessive_buffer_overrun", ISSUER "/{port} has buffer overruns" },
	{ "flow_control_watchdog", ISSUER "/{port} gets no flow control updates" },
	{ "local_change", ISSUER " changed its [{node_desc_change}description|capabilities]" },
	{ "sys_image_guid_change", ISSUER " changed its system image GUID" },
	{ "mkey", ISSUER " got a wrong M_Key from LID {lid}" },
	{ "pkey", ISSUER " got a wrong P_Key from LID {lid1}" },
	{ "qkey", ISSUER " got a wrong Q_Key from LID {lid1}" },
	{ "switch_pkey", ISSUER " dropped a wrong P_Key from LID {lid1}" },
	{ "cc_key", ISSUER " got a wrong CC_Key from LID {lid}" },
	{ "link_width_change", "a link of " ISSUER " changed its width" },
	{}
};

static const char *wording_of(const struct wording *wording, const char *name)
{
	while (wording->name && strcmp(wording->name, name))
		wording++;
	return wording->text;
}

static int compare_guids(const void *a, const void *b)
{
	return memcmp(&((const struct node *)a)->guid, &((const struct node *)b)->guid,
		      sizeof(u64));
}

/* The SA forgets a port that is down, so names are kept for as long as the tool runs. */
static char *name_of_guid(const struct port *port, u64 guid)
{
	/* The map is by node GUID, which on most adapters is the first port's too. */
	struct node node = { .guid = guid, .node_guid = guid }, found, *copy;
	static time_t paused_until;
	struct steward_error error;
	static void *known;
	struct node **kept;
	int err;

	kept = tfind(&node, &known, compare_guids);
	if (kept)
		return node_label(*kept);
	if (!port || time(NULL) < paused_until)
		return node_label(&node);

	err = node_look_up(port, 0, guid, &found, &error);
	if (err == -ETIMEDOUT)
		paused_until = time(NULL) + SA_PAUSE_S;
	if (err)
		return node_label(&node);
	copy = allocated(malloc(sizeof(*copy)));
	*copy = found;
	allocated(tsearch(copy, &known, compare_guids));
	return node_label(copy);
}

static bool ends_with(const char *text, const char *end)
{
	size_t len = strlen(text), end_len = strlen(end);

	return len >= end_len && !strcmp(text + len - end_len, end);
}

/* NULL if the field is absent, false, or a GID of zeros. */
static char *field_words(const struct event *event, const struct steward_record *record,
			 const char *name)
{
	int peer_guid = steward_schema_find(record->schema, "peer_guid");
	int id = steward_schema_find(record->schema, name);
	const u8 *gid;
	u64 value;

	if (!strcmp(name, "peer") && peer_guid >= 0 && steward_record_has(record, peer_guid))
		return described_label(record, id, peer_guid);
	if (id < 0 || !steward_record_has(record, id))
		return NULL;
	value = steward_record_get(record, id);

	/* A port's first report is of no change. */
	if (record->schema == &steward_health_event_schema &&
	    id == IB_STEWARD_A_HEALTH_EVENT_PREVIOUS &&
	    value == steward_record_get(record, IB_STEWARD_A_HEALTH_EVENT_HEALTH))
		return NULL;
	if (record->schema->fields[id].form == STEWARD_FORM_BOOL)
		return value ? format("%s", "") : NULL;
	if (ends_with(name, "_ms"))
		return format_duration(value);
	if (ends_with(name, "_guid"))
		return name_of_guid(event->port, value);
	if (ends_with(name, "gid")) {
		gid = steward_record_bytes(record, id);
		memcpy(&value, gid + sizeof(value), sizeof(value));
		if (gid[0] != 0xff)
			return value ? name_of_guid(event->port, be64toh(value)) : NULL;
	}
	return format_field(record, id);
}

static void append(char **text, const char *more, int len)
{
	char *longer = format("%s%.*s", *text, len, more);

	free(*text);
	*text = longer;
}

static char *fill(const struct event *event, const struct steward_record *record,
		  const char *wording);

static char *notice_sentence(const struct event *event)
{
	const struct steward_record *notice = &event->notice;
	const struct steward_notice_kind *kind;
	const char *wording;

	if (!notice->schema)
		return NULL;
	if (steward_notice_is_health(notice))
		return format("a change of health");
	kind = steward_notice_kind_of(notice);
	wording = kind ? wording_of(notice_wordings, kind->name) : NULL;
	return fill(event, notice,
		    wording ?: "[trap {trap}|a notice of vendor {vendor_id}] from " ISSUER);
}

/* What stands between a pair of braces or brackets, in words. Overwrites @inside. */
static char *fill_part(const struct event *event, const struct steward_record *record,
		       char opening, char *inside)
{
	char *words = NULL;

	if (opening == '{')
		return strcmp(inside, "notice") ? field_words(event, record, inside) :
						  notice_sentence(event);
	while (inside && !words)
		words = fill(event, record, strsep(&inside, "|"));
	return words ?: format("%s", "");
}

/* NULL if a field outside brackets has no words. */
static char *fill(const struct event *event, const struct steward_record *record,
		  const char *wording)
{
	char *text = format("%s", ""), *inside, *words;
	int len;

	for (;;) {
		len = strcspn(wording, "{[");
		append(&text, wording, len);
		wording += len;
		if (!*wording)
			return text;

		len = strcspn(wording, *wording == '{' ? "}" : "]");
		inside = format("%.*s", len - 1, wording + 1);
		words = fill_part(event, record, *wording, inside);
		free(inside);
		if (!words) {
			free(text);
			return NULL;
		}
		append(&text, words, strlen(words));
		free(words);
		wording += len + 1;
	}
}

/* For an event that has no wording. */
static char *list_details(const struct event *event)
{
	char *text = format("%s", event->name), *value, *word;
	unsigned int id;

	steward_record_for_each(&event->details, id) {
		value = format_field(&event->details, id);
		word = format(" %s=%s", event->details.schema->fields[id].name, value);
		append(&text, word, strlen(word));
		free(word);
		free(value);
	}
	return text;
}

char *event_sentence(const struct event *event)
{
	const char *wording = wording_of(event_wordings, event->name);

	if (!event->topic)
		return format("an event that this tool is too old to know");
	return (wording ? fill(event, &event->details, wording) : NULL) ?: list_details(event);
}
