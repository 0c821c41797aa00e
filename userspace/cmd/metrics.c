// SPDX-License-Identifier: GPL-2.0-only
/* `metrics`. What is not known has no sample: it is never shown as 0. */
#include "commands.h"
#include "userspace/lib/prometheus.h"
#include "survey.h"

#define BYTES_PER_MEGABIT	125000

/**
 * struct port_metric - a field of each port, or of each of its counters
 * @metric: what it is called
 * @part: where the field is, unless it is a counter's
 * @id: the field
 * @factor: to the metric's unit, or 0 if it is in that already
 */
struct port_metric {
	struct metric metric;
	enum survey_part part;
	unsigned int id;
	u32 factor;
};

#define SETTING(field)	.part = PART_SETTINGS, .id = STEWARD_SETTING(field)
#define STATUS(field)	.part = PART_STATUS, .id = IB_STEWARD_A_WATCH_STATUS_##field
#define LINK(field)	.part = PART_LINK, .id = IB_STEWARD_A_LINK_##field
#define MADS(field)	.part = PART_MADS, .id = IB_STEWARD_A_MADS_##field
#define TRAPS(field)	.part = PART_TRAPS, .id = IB_STEWARD_A_TRAP_STATS_##field
#define NOTICES(field)	.part = PART_NOTICES, .id = IB_STEWARD_A_INFORM_COUNTS_##field
#define HOLD(field)	.part = PART_HOLD, .id = IB_STEWARD_A_HOLD_STATUS_##field
#define COUNTER(field)	.id = IB_STEWARD_A_WATCH_COUNTER_##field
#define FROM_MS		.thousandths = true

static const struct port_metric port_metrics[] = {
	{ { "port_in_use", "Whether the port counts for the node's health." }, SETTING(IN_USE) },
	{ { "port_state", "1 down, 2 init, 3 armed, 4 active." }, LINK(STATE) },
	{ { "port_rate_bytes_per_second", "The rate of a link that is up." },
	  STATUS(RATE_MBPS), BYTES_PER_MEGABIT },
	{ { "port_sm_lid", "The subnet manager's LID, or 0." }, LINK(SM_LID) },
	{ { "grace_left_seconds", "What remains of the grace period." }, STATUS(GRACE_LEFT_S) },
	{ { "window_seconds", "The time that thresholds apply to." }, SETTING(WINDOW_S) },
	{ { "flaps_total", "Times that the link went down and came back." }, STATUS(FLAPS) },
	{ { "flaps_of_unknown_length_total", "Flaps whose events were lost or merged." },
	  STATUS(FLAPS_OF_UNKNOWN_LENGTH) },
	{ { "flap_seconds_total", "The length of the other flaps.", FROM_MS },
	  STATUS(FLAP_TOTAL_MS) },
	{ { "last_down_timestamp_seconds", "When the link last went down.", FROM_MS },
	  STATUS(LAST_DOWN_TIME_MS) },

	{ { "mads_sent_total", "MADs sent, retries included." }, MADS(SENT) },
	{ { "mads_retried_total", "MADs sent again." }, MADS(RETRIED) },
	{ { "mads_wrong_responses_total", "Responses that did not fit their request." },
	  MADS(WRONG_RESPONSES) },

	{ { "trap_budget", "Traps that could be sent now without force." }, TRAPS(TRAP_BUDGET) },
	{ { "traps_pending", "Automatic traps that wait to be sent." }, TRAPS(TRAPS_PENDING) },
	{ { "traps_sent_total", "Traps sent." }, TRAPS(TRAPS_SENT) },
	{ { "traps_automatic_total", "Traps sent unasked." }, TRAPS(TRAPS_AUTOMATIC) },
	{ { "traps_forced_total", "Traps sent with force." }, TRAPS(TRAPS_FORCED) },
	{ { "traps_repressed_total", "Traps that were answered." }, TRAPS(TRAPS_REPRESSED) },
	{ { "traps_unconfirmed_total", "Traps whose answer was not seen, as is normal." },
	  TRAPS(TRAPS_UNCONFIRMED) },
	{ { "traps_failed_total", "Traps that could not be sent." }, TRAPS(TRAPS_FAILED) },
	{ { "traps_refused_total", "Traps over the budget, or repeated too often." },
	  TRAPS(TRAPS_REFUSED) },

	{ { "subscriptions", "Subscriptions that are wanted." }, NOTICES(SUBSCRIPTIONS) },
	{ { "subscriptions_active", "Subscriptions that are in force." },
	  NOTICES(SUBSCRIPTIONS_ACTIVE) },
	{ { "subscription_gaps_total", "Times that notices may have been missed." },
	  NOTICES(SUBSCRIPTION_GAPS) },
	{ { "notices_reports_total", "Reports that became events." }, NOTICES(REPORTS) },
	{ { "notices_cc_traps_total", "Congestion traps that became events." }, NOTICES(CC_TRAPS) },
	{ { "notices_duplicates_total", "Notices that came again." }, NOTICES(DUPLICATES) },
	{ { "notices_unmatched_total", "Notices for no subscription." }, NOTICES(UNMATCHED) },
	{ { "notices_unsolicited_total", "Notices from strangers." }, NOTICES(UNSOLICITED) },
	{ { "notices_malformed_total", "Notices that were malformed." }, NOTICES(MALFORMED) },
	{ { "notices_overruns_total", "Notices that found no room." }, NOTICES(OVERRUNS) },
	{ { "notices_forwarded_total", "Notices forwarded." }, NOTICES(FORWARDED) },
	{ { "notices_forward_failures_total", "Notices that could not be forwarded." },
	  NOTICES(FORWARD_FAILURES) },

	{ { "hold_state", "The held profile: 0 waiting, 1 held, 2 drifted, 3 failed, 4 gave up." },
	  HOLD(STATE) },
	{ { "hold_enforce", "Whether drift is mended." }, HOLD(ENFORCE) },
	{ { "hold_differences", "Values that differ from the profile." }, HOLD(DIFFERENCES) },
	{ { "hold_checks_total", "Comparisons with the profile." }, HOLD(CHECKS) },
	{ { "hold_drifts_total", "Times that the settings were found changed." }, HOLD(DRIFTS) },
	{ { "hold_overwrites_total", "Times that other values were overwritten." },
	  HOLD(OVERWRITES) },
	{ { "hold_failures_total", "Failures to read or write the settings." }, HOLD(FAILURES) },
};

static const struct port_metric counter_metrics[] = {
	{ { "errors_total", "Errors since the watch began, across resets." }, COUNTER(TOTAL) },
	{ { "errors_in_window", "Errors that count towards the threshold." }, COUNTER(IN_WINDOW) },
	{ { "errors_value", "What the port's own counter says." }, COUNTER(VALUE) },
	{ { "errors_resets_total", "Times that someone else cleared it." }, COUNTER(RESETS) },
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

static const struct metric up_metric = { "up", "Whether the module answered every question." };
static const struct metric ports_metric = { "ports", "Ports that are watched." };
static const struct label no_labels[] = { {} };

static void put_sample(const struct metric *metric, const struct watched_port *port, u32 counter,
		       struct label other, u64 value)
{
	char num[sizeof("4294967295")];
	const struct label labels[] = {
		{ "device", port->port.device },
		{ "port", num },
		{ "counter", steward_name_of(steward_counter_names, counter) },
		other,
		{}
	};

	snprintf(num, sizeof(num), "%u", port->port.num);
	prometheus_sample(metric, labels, value);
}

static void put_field(const struct port_metric *metric, const struct watched_port *port,
		      u32 counter)
{
	const struct steward_record *record = counter == STEWARD_NO_COUNTER ?
					      &port->parts[metric->part] : &port->counters[counter];

	if (steward_record_has(record, metric->id))
		put_sample(&metric->metric, port, counter, *no_labels,
			   steward_record_get(record, metric->id) * (metric->factor ?: 1));
}

static void put_health(const struct survey *survey)
{
	const struct watched_port *port;
	size_t i;

	for (port = survey->ports; port < survey->ports + survey->count; port++)
		put_sample(&health_metric, port, STEWARD_NO_COUNTER, *no_labels,
			   watched_port_in_use(port) ? watched_port_health(port) :
						       IB_STEWARD_HEALTH_OK);
	for (port = survey->ports; port < survey->ports + survey->count; port++) {
		for (i = 0; watched_port_in_use(port) && i < port->finding_count; i++) {
			const struct steward_finding *finding = &port->findings[i];
			struct label kind = {
				"kind", steward_name_of(steward_finding_kind_names, finding->kind)
			};

			/* Without their names, a newer module's findings would share a series. */
			if (finding->counter >= STEWARD_COUNTERS &&
			    finding->counter != STEWARD_NO_COUNTER)
				continue;
			if (finding->health != IB_STEWARD_HEALTH_OK && kind.value)
				put_sample(&finding_metric, port, finding->counter, kind,
					   finding->health);
		}
	}
}

static void put_counter_states(const struct survey *survey)
{
	const struct watched_port *port;
	unsigned int id;

	for (port = survey->ports; port < survey->ports + survey->count; port++) {
		for (id = 0; id < STEWARD_COUNTERS; id++) {
			u32 value = steward_record_get(&port->counters[id],
						       IB_STEWARD_A_WATCH_COUNTER_STATE);
			struct label state = {
				"state", steward_name_of(steward_counter_state_names, value)
			};

			put_sample(&state_metric, port, id, state, 1);
		}
	}
	for (port = survey->ports; port < survey->ports + survey->count; port++) {
		for (id = 0; id < STEWARD_COUNTERS; id++)
			put_sample(&threshold_metric, port, id, *no_labels,
				   steward_record_get(&port->parts[PART_SETTINGS],
						      STEWARD_THRESHOLD_OF(id)));
	}
}

static void put_fields(const struct survey *survey)
{
	const struct watched_port *port;
	unsigned int i, id;

	for (i = 0; i < ARRAY_SIZE(counter_metrics); i++) {
		for (port = survey->ports; port < survey->ports + survey->count; port++) {
			for (id = 0; id < STEWARD_COUNTERS; id++)
				put_field(&counter_metrics[i], port, id);
		}
	}
	for (i = 0; i < ARRAY_SIZE(port_metrics); i++) {
		for (port = survey->ports; port < survey->ports + survey->count; port++)
			put_field(&port_metrics[i], port, STEWARD_NO_COUNTER);
	}
}

static int run_metrics(int argc, char **argv)
{
	const struct survey *survey;
	size_t selected;

	survey = survey_take(BIT(SURVEY_PARTS) - 1);
	/* Having no port is a fact to export, but naming one that is not there is an error. */
	if (!survey->count && ports_narrowed())
		ports_selected(&selected);

	prometheus_begin();
	prometheus_sample(&up_metric, no_labels, !survey->failed);
	prometheus_sample(&ports_metric, no_labels, survey->count);
	put_health(survey);
	put_counter_states(survey);
	put_fields(survey);
	prometheus_end();
	return survey->failed ? STATUS_FAILED : STATUS_DONE;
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
"prints 'ibsteward_up 0' and exits with 1: publish that too.\n",
	.run = run_metrics,
	.on_error = end_down,
};
