// SPDX-License-Identifier: GPL-2.0-only
/* Changes of health as events: this node's own, and those that others forward to it. */
#include <linux/utsname.h>

#include "core/event.h"
#include "entry.h"
#include "mad/health.h"

static void describe_cause(const struct steward_finding *cause, struct steward_record *health)
{
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_CAUSE, cause->kind);
	if (cause->counter != STEWARD_NO_COUNTER) {
		steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_COUNTER, cause->counter);
		steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_FAR_END, cause->far_end);
	}
	if (cause->found_value)
		steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_COUNT, cause->found_value);
	steward_record_set_text(health, IB_STEWARD_A_HEALTH_EVENT_FOUND, cause->found);
}

static void describe(const struct steward_health_change *change, struct steward_record *health)
{
	steward_record_init(health, &steward_health_event_schema);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_EVENT, IB_STEWARD_HEALTH_EVENT_CHANGE);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_HEALTH, change->health);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_PREVIOUS, change->previous);
	if (change->cause)
		describe_cause(change->cause, health);
	if (!change->peer_guid)
		return;
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_PEER_GUID, change->peer_guid);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_PEER_PORT, change->peer_port);
	if (change->peer_description[0])
		steward_record_set_text(health, IB_STEWARD_A_HEALTH_EVENT_PEER,
					change->peer_description);
}

/* The SA forgets a port that is down, just when a collector wants its name. */
static noinline_for_stack void describe_source(struct steward_port *port,
					       struct steward_record *health)
{
	char host[__NEW_UTS_LEN + 1], device[IB_DEVICE_NAME_MAX];
	char source[STEWARD_EVENT_TEXT_MAX + 1];

	/* Modules cannot take uts_sem; at worst this mixes two names. */
	data_race(strscpy(host, init_utsname()->nodename, sizeof(host)));
	*strchrnul(host, '.') = '\0';
	steward_port_name(port, device);
	if (snprintf(source, sizeof(source), "%s %s", host, device) < sizeof(source))
		steward_record_set_text(health, IB_STEWARD_A_HEALTH_EVENT_SOURCE, source);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_SOURCE_PORT, port->num);
	steward_record_set(health, IB_STEWARD_A_HEALTH_EVENT_CHANGED_TIME_MS,
			   ktime_to_ms(ktime_get_real()));
}

void steward_inform_health(struct steward_port *port, const struct steward_health_change *change)
{
	struct steward_record health;

	describe(change, &health);
	steward_event_record(port, &health, NULL);
	describe_source(port, &health);
	steward_inform_raise_health(port, &health);
}

void steward_inform_note_health_report(struct inform_entry *entry,
				       const struct steward_inbound *report,
				       const struct steward_record *notice)
{
	struct steward_port *port = entry->inform->port;
	const u8 *texts = inform_trailer(port->wire, report) + INFORM_SENDER_SIZE;
	struct steward_record health;

	steward_health_decode(notice, texts, &health);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_EVENT,
			   IB_STEWARD_HEALTH_EVENT_REPORT);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_ID, entry->id);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_FROM_LID, report->from.lid);
	steward_record_set(&health, IB_STEWARD_A_HEALTH_EVENT_SOURCE_GUID,
			   inform_issuer_guid(notice));
	steward_event_record_from(port, report->from.lid, &health, NULL);
}
