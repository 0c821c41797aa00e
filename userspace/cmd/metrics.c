// SPDX-License-Identifier: GPL-2.0-only
/* `metrics`. What is not known has no sample: it is never shown as 0. */
#include "commands.h"
#include "userspace/config/failures.h"
#include "userspace/fabric/names.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/prometheus.h"
#include "userspace/nl/watch.h"

#define BYTES_PER_MEGABIT	125000

/* A field of each port, or of each of its counters. */
struct port_metric {
	struct metric metric;
	enum port_part part;	/* for a counter's field, PART_PEER if it is the far end's */
	unsigned int id;
	u32 factor;		/* to the metric's unit, or 0 if it is in that already */
	bool brief;		/* a rule of prometheus-rules.yml uses it */
};

static const struct port_metric port_metrics[] = {
	{ { "port_in_use", "Whether the port counts for the node's health." },
	  PART_SETTINGS, IB_STEWARD_A_WATCH_SETTINGS_IN_USE, .brief = true },
	{ { "port_state", "1 down, 2 init, 3 armed, 4 active." },
	  PART_LINK, IB_STEWARD_A_LINK_STATE, .brief = true },
	{ { "port_rate_bytes_per_second", "The rate of a link that is up." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_RATE_MBPS, BYTES_PER_MEGABIT },
	{ { "port_lanes", "The width of a link that is up." },
	  PART_LINK, IB_STEWARD_A_LINK_LANES },
	{ { "xmit_discards_total", "Packets that the port could not send." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_XMIT_DISCARDS },
	{ { "xmit_wait_total", "Ticks for which the port waited to send." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_XMIT_WAIT },
	{ { "peer_xmit_discards_total", "Packets that the far end could not send to the port." },
	  PART_PEER, IB_STEWARD_A_PEER_XMIT_DISCARDS },
	{ { "peer_xmit_wait_total", "Ticks for which the far end waited to send to the port." },
	  PART_PEER, IB_STEWARD_A_PEER_XMIT_WAIT },
	{ { "port_sm_lid", "The subnet manager's LID, or 0." },
	  PART_LINK, IB_STEWARD_A_LINK_SM_LID },
	{ { "port_sm_wait_seconds", "How long the port has been in init or armed." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_SM_WAIT_S },
	{ { "port_sm_absent", "Whether it is up and its subnet manager gives no sign of life." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_SM_ABSENT, .brief = true },
	{ { "grace_left_seconds", "What remains of the grace period." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_GRACE_LEFT_S },
	{ { "window_seconds", "The time that thresholds apply to." },
	  PART_SETTINGS, IB_STEWARD_A_WATCH_SETTINGS_WINDOW_S },
	{ { "flaps_total", "Times that the link went down and came back." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_FLAPS },
	{ { "flaps_of_unknown_length_total", "Flaps whose events were lost or merged." },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_FLAPS_OF_UNKNOWN_LENGTH },
	{ { "flap_seconds_total", "The length of the other flaps.", .thousandths = true },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_FLAP_TOTAL_MS },
	{ { "last_down_timestamp_seconds", "When the link last went down.", .thousandths = true },
	  PART_STATUS, IB_STEWARD_A_WATCH_STATUS_LAST_DOWN_TIME_MS },

	{ { "mads_sent_total", "MADs sent, retries included." },
	  PART_MADS, IB_STEWARD_A_MADS_SENT },
	{ { "mads_retried_total", "MADs sent again." },
	  PART_MADS, IB_STEWARD_A_MADS_RETRIED },
	{ { "mads_wrong_responses_total", "Responses that did not fit their request." },
	  PART_MADS, IB_STEWARD_A_MADS_WRONG_RESPONSES },

	{ { "trap_budget", "Traps that could be sent now without force." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAP_BUDGET },
	{ { "traps_pending", "Automatic traps that wait to be sent." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_PENDING },
	{ { "traps_sent_total", "Traps sent." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_SENT },
	{ { "traps_automatic_total", "Traps sent unasked." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_AUTOMATIC },
	{ { "traps_forced_total", "Traps sent with force." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_FORCED },
	{ { "traps_repressed_total", "Traps that were answered." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_REPRESSED },
	{ { "traps_unconfirmed_total", "Traps whose answer was not seen, as is normal." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_UNCONFIRMED },
	{ { "traps_failed_total", "Traps that could not be sent." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_FAILED },
	{ { "traps_refused_total", "Traps over the budget, or repeated too often." },
	  PART_TRAPS, IB_STEWARD_A_TRAP_STATS_TRAPS_REFUSED },

	{ { "subscriptions", "Subscriptions that are wanted." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS, .brief = true },
	{ { "subscriptions_active", "Subscriptions that are in force." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTIONS_ACTIVE, .brief = true },
	{ { "subscription_gaps_total", "Times that notices may have been missed." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_SUBSCRIPTION_GAPS },
	{ { "notices_reports_total", "Reports that became events." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_REPORTS },
	{ { "notices_cc_traps_total", "Congestion traps that became events." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_CC_TRAPS },
	{ { "notices_duplicates_total", "Notices that came again." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_DUPLICATES },
	{ { "notices_unmatched_total", "Notices for no subscription." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_UNMATCHED },
	{ { "notices_unsolicited_total", "Notices from strangers." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_UNSOLICITED },
	{ { "notices_malformed_total", "Notices that were malformed." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_MALFORMED },
	{ { "notices_overruns_total", "Notices that found no room." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_OVERRUNS },
	{ { "notices_forwarded_total", "Notices forwarded." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_FORWARDED },
	{ { "notices_forward_failures_total", "Notices that could not be forwarded." },
	  PART_NOTICES, IB_STEWARD_A_INFORM_COUNTS_FORWARD_FAILURES, .brief = true },

	{ { "hold_state", "The held profile: 0 waiting, 1 held, 2 drifted, 3 failed, 4 gave up." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_STATE },
	{ { "hold_enforce", "Whether drift is mended." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_ENFORCE },
	{ { "hold_differences", "Values that differ from the profile." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_DIFFERENCES },
	{ { "hold_checks_total", "Comparisons with the profile." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_CHECKS },
	{ { "hold_drifts_total", "Times that the settings were found changed." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_DRIFTS },
	{ { "hold_overwrites_total", "Times that other values were overwritten." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_OVERWRITES },
	{ { "hold_failures_total", "Failures to read or write the settings." },
	  PART_HOLD, IB_STEWARD_A_HOLD_STATUS_FAILURES },
};

static const struct port_metric counter_metrics[] = {
	{ { "errors_total", "Errors since the watch began, across resets." },
	  .id = IB_STEWARD_A_WATCH_COUNTER_TOTAL },
	{ { "errors_in_window", "Errors that count towards the threshold." },
	  .id = IB_STEWARD_A_WATCH_COUNTER_IN_WINDOW },
	{ { "errors_value", "What the port's own counter says." },
	  .id = IB_STEWARD_A_WATCH_COUNTER_VALUE },
	{ { "errors_resets_total", "Times that someone else cleared it." },
	  .id = IB_STEWARD_A_WATCH_COUNTER_RESETS },

	{ { "peer_errors_total", "Errors at the far end since it was first read." },
	  PART_PEER, IB_STEWARD_A_WATCH_COUNTER_TOTAL },
	{ { "peer_errors_in_window", "Those of them that count towards the threshold." },
	  PART_PEER, IB_STEWARD_A_WATCH_COUNTER_IN_WINDOW },
};

static const struct metric peer_metric = {
	"peer_info", "1, with the far end's name, and with state ok if its counters are being read."
};

static const struct metric vanished_metric = {
	"port_vanished", "For a port in use whose adapter has gone: 1 if it may yet come, else 2."
};

static const struct metric threshold_metric = {
	"errors_threshold", "Errors in the window that raise an event, or 0 for never."
};

static const struct metric state_metric = {
	"errors_state", "1, with the state: ok, unsupported, unreadable, saturated or reset."
};

static const struct metric health_metric = {
	"health", "The port's health: 0 ok, 1 warning, 2 critical, 3 unknown."
};

static const struct metric finding_metric = {
	"health_finding", "Each reason for a health other than ok, with the same values."
};

static const struct metric config_metric = {
	"config_failures", "Lines of boot.conf that failed, or whose selector matches no port."
};

static const struct metric up_metric = { "up", "Whether the module answered every question." };
static const struct metric ports_metric = { "ports", "Ports that are watched." };
static const struct label no_labels[] = { {} };

static void put_labelled(const struct metric *metric, const struct port *port, u32 counter,
			 struct label first, struct label second, u64 value)
{
	char num[sizeof("4294967295")];
	const struct label labels[] = {
		{ "device", port->device },
		{ "port", num },
		{ "counter", steward_name_of(steward_counter_names, counter) },
		first,
		second,
		{}
	};

	snprintf(num, sizeof(num), "%u", port->num);
	prometheus_sample(metric, labels, value);
}

static void put_sample(const struct metric *metric, const struct port *port, u32 counter,
		       struct label other, u64 value)
{
	put_labelled(metric, port, counter, other, *no_labels, value);
}

static void put_field(const struct port_metric *metric, const struct port *port,
		      u32 counter)
{
	const struct steward_record *record = &port->watch->parts[metric->part];

	if (counter != STEWARD_NO_COUNTER)
		record = metric->part == PART_PEER ? &port->watch->peer_counters[counter] :
						     &port->watch->counters[counter];
	if (steward_record_has(record, metric->id))
		put_sample(&metric->metric, port, counter, *no_labels,
			   steward_record_get(record, metric->id) * (metric->factor ?: 1));
}

static void put_health(void)
{
	const struct port *port;

	for_each_watched_port(port)
		put_sample(&health_metric, port, STEWARD_NO_COUNTER, *no_labels,
			   watch_health(port->watch));
}

/* The rules of prometheus-rules.yml that look at findings. */
enum alert {
	LINK_CRITICAL		= BIT(0),
	LINK_FLAPPED		= BIT(1),
	LINK_NARROW		= BIT(2),
	LINK_WEARING		= BIT(3),
	COUNTERS_BLIND		= BIT(4),
	EVIDENCE_UNSAVED	= BIT(5),
	PROFILE_NOT_HELD	= BIT(6),
};

static unsigned int alerts_of(const struct steward_finding *finding)
{
	unsigned int alerts = finding->health == IB_STEWARD_HEALTH_CRITICAL ? LINK_CRITICAL : 0;

	switch (finding->kind) {
	case IB_STEWARD_FINDING_KIND_FLAP:
		return alerts | LINK_FLAPPED;
	case IB_STEWARD_FINDING_KIND_WIDTH:
		return alerts | LINK_NARROW;
	case IB_STEWARD_FINDING_KIND_THRESHOLD:
		if (finding->counter == IB_STEWARD_COUNTER_FEC_UNCORRECTABLE)
			alerts |= LINK_WEARING;
		return alerts;
	case IB_STEWARD_FINDING_KIND_SATURATED:
	case IB_STEWARD_FINDING_KIND_UNREADABLE:
		return alerts | COUNTERS_BLIND;
	case IB_STEWARD_FINDING_KIND_UNSAVED:
		return alerts | EVIDENCE_UNSAVED;
	case IB_STEWARD_FINDING_KIND_PROFILE:
		return alerts | PROFILE_NOT_HELD;
	default:
		return alerts;
	}
}

/* A bad cable can have dozens. With --brief, one for each alert is enough. */
static void put_findings(const struct port *port)
{
	static const struct label far_end = { "end", "far" };
	const struct steward_finding *finding;
	unsigned int raised = 0;

	array_for_each(finding, port->watch->findings, port->watch->finding_count) {
		struct label kind = {
			"kind", steward_name_of(steward_finding_kind_names, finding->kind)
		};

		if (finding->health == IB_STEWARD_HEALTH_OK)
			continue;
		/* Without their names, a newer module's findings would share a series. */
		if (!kind.value || (finding->counter >= STEWARD_COUNTERS &&
				    finding->counter != STEWARD_NO_COUNTER))
			continue;
		if (options.brief && !(alerts_of(finding) & ~raised))
			continue;
		raised |= alerts_of(finding);
		put_labelled(&finding_metric, port, finding->counter, kind,
			     finding->far_end ? far_end : *no_labels, finding->health);
	}
}

static void put_counter_states(void)
{
	const struct port *port;
	unsigned int id;

	for_each_watched_port(port) {
		for (id = 0; id < STEWARD_COUNTERS; id++) {
			u32 value = steward_record_get(&port->watch->counters[id],
						       IB_STEWARD_A_WATCH_COUNTER_STATE);
			struct label state = {
				"state", steward_name_of(steward_counter_state_names, value)
			};

			if (port->watch->counters[id].present)
				put_sample(&state_metric, port, id, state, 1);
		}
	}
	for_each_watched_port(port) {
		const struct steward_record *settings = &port->watch->parts[PART_SETTINGS];

		for (id = 0; id < STEWARD_COUNTERS; id++) {
			unsigned int setting = steward_counters[id].threshold_id;

			if (steward_record_has(settings, setting))
				put_sample(&threshold_metric, port, id, *no_labels,
					   steward_record_get(settings, setting));
		}
	}
}

static void put_peers(void)
{
	const struct port *port;

	for_each_watched_port(port) {
		const struct steward_record *peer = &port->watch->parts[PART_PEER];
		char *name = peer_label(peer), *state = format_field(peer, IB_STEWARD_A_PEER_STATE);

		if (peer->present)
			put_labelled(&peer_metric, port, STEWARD_NO_COUNTER,
				     (struct label){ "peer", name },
				     (struct label){ "state", state }, 1);
		free(state);
		free(name);
	}
}

static void put_vanished(const struct port *ports, size_t count)
{
	const struct port *port;

	array_for_each(port, ports, count) {
		char *guid = format_hex(port->node_guid, 64);

		if (port->absence)
			put_sample(&vanished_metric, port, STEWARD_NO_COUNTER,
				   (struct label){ "node_guid", guid }, port->absence);
		free(guid);
	}
}

static void put_counters(void)
{
	const struct port_metric *metric;
	const struct port *port;

	array_for_each(metric, counter_metrics, ARRAY_SIZE(counter_metrics)) {
		for_each_watched_port(port) {
			for (unsigned int id = 0; id < STEWARD_COUNTERS; id++)
				put_field(metric, port, id);
		}
	}
}

static void put_fields(void)
{
	const struct port_metric *metric;
	const struct port *port;

	array_for_each(metric, port_metrics, ARRAY_SIZE(port_metrics)) {
		if (options.brief && !metric->brief)
			continue;
		for_each_watched_port(port)
			put_field(metric, port, STEWARD_NO_COUNTER);
	}
}

static int run_metrics(int argc, char **argv)
{
	bool up = ports_fetch_watches(BIT(PORT_PARTS) - 1);
	const struct selector *wanted = ports_wanted();
	const struct port *port, *vanished;
	size_t watched = 0, vanished_count;
	const struct port_term *term;
	struct steward_error error;

	for_each_watched_port(port)
		watched++;
	if (ports_fetch_vanished(&vanished, &vanished_count, &error)) {
		complain("%s", error.text);
		up = false;
	}
	/* Having no port is a fact to export, but naming one that is not known is an error. */
	array_for_each(term, wanted->terms, wanted->count) {
		if (ports_narrowed() && !term_matches_any(term, vanished, vanished_count))
			ports_require_present(term);
	}

	prometheus_begin();
	prometheus_sample(&up_metric, no_labels, up);
	prometheus_sample(&ports_metric, no_labels, watched);
	prometheus_sample(&config_metric, no_labels, config_failures_report(NULL));
	if (!options.brief)
		put_health();
	for_each_watched_port(port) {
		if (watch_in_use(port->watch))
			put_findings(port);
	}
	if (!options.brief) {
		put_counter_states();
		put_counters();
	}
	put_fields();
	put_peers();
	put_vanished(vanished, vanished_count);
	prometheus_end();
	return up ? STATUS_DONE : STATUS_FAILED;
}

/* A node without the module must not just vanish from the graphs. */
static void end_down(enum exit_status status, const char *message)
{
	complain("%s", message);
	if (status != STATUS_USAGE) {
		prometheus_begin();
		prometheus_sample(&up_metric, no_labels, 0);
		prometheus_end();
	}
	exit(status);
}

const struct command metrics_command = {
	.name = "metrics",
	.summary = "print health and counts for Prometheus",
	.help =
"Covers every port, or those that -C and -P select. Needs no privilege and sends\n"
"nothing. What is not known is left out, never shown as 0. Without the module,\n"
"prints 'ibsteward_up 0' and exits with 1: publish that too. With --brief,\n"
"prints only what the shipped alert rules use, in at most 15 series a port.\n",
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_BRIEF,
	.run = run_metrics,
	.on_error = end_down,
};
