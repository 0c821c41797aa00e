// SPDX-License-Identifier: GPL-2.0-only
/* Takes each cable's physical layer to the judge, and remembers the parts. */
#include "userspace/lib/format.h"
#include "userspace/lib/times.h"
#include "phy.h"

#define OK		IB_STEWARD_HEALTH_OK
#define WARNING		IB_STEWARD_HEALTH_WARNING
#define UNKNOWN		IB_STEWARD_HEALTH_UNKNOWN
#define FINDING(kind)	IB_STEWARD_FINDING_KIND_##kind

const char *const phy_ber_names[STEWARD_BER_KINDS] = { "raw", "effective", "symbol" };

char *phy_format_part(const struct part *part)
{
	return format("%s %s, serial number %s", *part->vendor ? part->vendor : "?",
		      *part->number ? part->number : "?",
		      *part->serial ? part->serial : "not available");
}

char *phy_format_span(const struct steward_phy_span *span)
{
	char *time = format_duration(span->counts.age_ms);
	char *text = format("%s %s", span->rises ? "rises over" : "totals of", time);

	free(time);
	return text;
}

static void note_part(const struct sweep *sweep, struct sweep_port *port)
{
	struct phy_memory *memory = phy_memory_of(port);
	struct phy_sample *sample = port->phy;

	if (!*sample->part.serial)
		return;
	if (*memory->part.serial && strcmp(memory->part.serial, sample->part.serial)) {
		memcpy(sample->old_serial, memory->part.serial, PART_TEXT);
		memory->changed_ms = sweep->clock_ms;
	}
	memory->part = sample->part;
}

/* A new part at either end is a repair of the whole cable. */
static bool was_repaired(const struct sweep_port *port)
{
	const struct sweep_port *far = port->peer ?: port;
	u64 read_ms = port->phy_memory->read_ms;
	const struct cable_history *history;

	history = (sweep_is_first_end(port, far) ? port : far)->cable.history;
	return port->phy_memory->changed_ms > read_ms ||
	       (far->phy_memory && far->phy_memory->changed_ms > read_ms) ||
	       (history && max(history->moved_ms, history->cleared_ms) > read_ms);
}

static bool was_read(const struct sweep_port *port)
{
	return port->phy && port->phy->end.phy.parts;
}

static void remember(struct sweep *sweep, bool totals, struct survey *survey)
{
	struct sweep_port *port;

	sweep_for_each_port(sweep, port) {
		survey->phy_ports += !!port->phy;
		if (!was_read(port))
			continue;
		survey->phy_ports_read++;
		note_part(sweep, port);
	}
	sweep_for_each_port(sweep, port) {
		if (!was_read(port))
			continue;
		steward_phy_update(&port->phy->end, &port->phy_memory->marks,
				   !totals || was_repaired(port));
		if (port->phy->end.shown.counts.bits)
			port->phy_memory->read_ms = sweep->clock_ms;
	}
}

static struct fault *say_finding(struct verdict *verdict, const struct sweep_port *port,
				 const struct steward_phy_finding *finding)
{
	const struct steward_phy_end *end = &port->phy->end;
	const struct steward_phy_power *power = &end->phy.power[finding->direction];
	const char *name = sweep_port_name(port);
	struct fault *fault;
	char *span;

	if (finding->subject == STEWARD_PHY_LIGHT)
		return verdict_say(verdict, FAULT_LIGHT, WARNING, port,
				   "%s %s %.3f dBm on lane %u, wanted %.3f to %.3f", name,
				   finding->direction == STEWARD_RX ? "receives" : "transmits",
				   phy_dbm(power->lanes[finding->lane]), finding->lane,
				   phy_dbm(power->low), phy_dbm(power->high));
	if (finding->subject == STEWARD_PHY_TEMPERATURE)
		return verdict_say(verdict, FAULT_TEMPERATURE, WARNING, port,
				   "the module in %s is at %.1f C, wanted %.1f to %.1f", name,
				   phy_celsius(end->phy.temperature),
				   phy_celsius(end->phy.temperature_low),
				   phy_celsius(end->phy.temperature_high));

	span = phy_format_span(&end->judged);
	fault = verdict_say(verdict, FAULT_BER, WARNING, port,
			    "the %s BER at %s is %.2g in the %s, wanted at most %.2g",
			    phy_ber_names[finding->kind], name,
			    phy_ratio(end->judged.bers[finding->kind]), span,
			    phy_ratio(finding->limit));
	free(span);
	return fault;
}

static void judge_end(struct verdict *verdict, enum steward_end end)
{
	const struct phy_sample *sample = phy_of_end(verdict, end);
	const struct phy_sample *far = phy_of_end(verdict, !end);
	struct steward_phy_finding findings[STEWARD_PHY_FINDINGS];
	const struct sweep_port *port = verdict->ends[end];
	unsigned int count;

	if (!sample)
		return;
	if (sample->failed) {
		verdict_say(verdict, FINDING(UNREADABLE), UNKNOWN, port,
			    "no physical layer from %s: %s", sweep_port_name(port),
			    sample->absence.text);
		verdict->folded &= sweep_is_switch(port->owner);
	}
	if (*sample->old_serial) {
		verdict_say(verdict, FINDING(REPLACED), OK, port,
			    "%s had the serial number %s, and has %s", sweep_port_name(port),
			    sample->old_serial, sample->part.serial);
		verdict->notable = true;
	}
	count = steward_phy_judge(&sample->end, far ? &far->end : NULL, findings);
	for (unsigned int i = 0; i < count; i++)
		say_finding(verdict, port, &findings[i])->finding.advice = findings[i].advice;

	/* The switch can tell why it lost a host. */
	if (count || (was_read(port) && !port->peer && !verdict_is_of_trunk(verdict)))
		verdict->folded = false;
}

static double raw_ber(const struct sweep_port *port)
{
	return port && port->phy ? phy_ratio(port->phy->end.shown.bers[STEWARD_BER_RAW]) : 0;
}

static bool is_worse(const struct sweep_port *port, const struct sweep_port *other)
{
	if (raw_ber(port) != raw_ber(other))
		return raw_ber(port) > raw_ber(other);
	return other && sweep_compare_ports(port, other) < 0;
}

/* A cable is ranked by its worse end. */
static void rank(struct survey *survey, struct sweep_port *port)
{
	struct sweep_port **worst = survey->worst_raw_bers;

	if (raw_ber(port->peer) > raw_ber(port))
		port = port->peer;
	for (size_t i = 0; i < SURVEY_WORST && port; i++) {
		struct sweep_port *other = worst[i];

		if (is_worse(port, other)) {
			worst[i] = port;
			port = other;
		}
	}
}

/* One verdict stands for the cables of a switch that was given up. */
static void judge_switch(struct sweep_node *node, struct survey *survey, size_t first)
{
	const struct sweep_port *port;
	const char *why = NULL;
	unsigned int count = 0;
	size_t at = first;

	sweep_for_each_port(node, port) {
		if (port->phy && port->phy->failed) {
			why = port->phy->absence.text;
			count++;
		}
	}
	if (!count)
		return;
	while (at < survey->count && survey->verdicts[at].node != node)
		at++;
	if (at == survey->count)
		survey_add(survey, &(struct verdict){
			ON_SWITCH, .node = node, .name = format("%s", sweep_label(node))
		});
	verdict_say(&survey->verdicts[at], FINDING(UNREADABLE), UNKNOWN, NULL,
		    "no physical layer for %u of the switch's ports: %s", count, why);
}

/* A port that has never had a link has no verdict yet. */
static bool is_idle_with_module(const struct sweep_port *port)
{
	return port->phy && !sweep_far_end(port) && !port->cable.gone_ms &&
	       port->info.state == IB_STEWARD_PORT_STATE_DOWN && *port->phy->part.serial;
}

void phy_judge(struct sweep *sweep, const struct phy_query *query, bool totals,
	       struct survey *survey, size_t first)
{
	struct steward_error error;
	struct sweep_node *node;
	struct sweep_port *port;

	if (phy_read(sweep, query, &error))
		survey_say(survey, FINDING(UNREADABLE), UNKNOWN, "the physical layer: %s",
			   error.text);
	survey->has_phy = true;
	remember(sweep, totals, survey);
	sweep_for_each_port(sweep, port) {
		struct verdict verdict = { ON_CABLE, { port } };

		if (!query->named && port->peer && sweep_is_first_end(port, port->peer))
			rank(survey, port);
		if (!is_idle_with_module(port))
			continue;
		verdict_say(&verdict, FAULT_DOWN, OK, port, "%s has a module, and no link",
			    sweep_port_name(port));
		survey_add(survey, &verdict);
	}
	for (size_t i = first; i < survey->count; i++) {
		for (enum steward_end end = 0; end < STEWARD_ENDS; end++)
			judge_end(&survey->verdicts[i], end);
	}
	sweep_for_each_node(sweep, node) {
		if (sweep_is_switch(node))
			judge_switch(node, survey, first);
	}
}

void phy_name_part(struct verdict *verdict, const struct sweep_port *port)
{
	char *part;

	if (!port->phy_memory || !*port->phy_memory->part.serial ||
	    (port->phy && *port->phy->part.serial))
		return;
	part = phy_format_part(&port->phy_memory->part);
	verdict_say(verdict, FAULT_PART, OK, verdict->subject == ON_CABLE ? port : NULL,
		    "%s last had %s", sweep_port_name(port), part);
	free(part);
}

void phy_name_parts(struct survey *survey)
{
	struct verdict *verdict;

	array_for_each(verdict, survey->verdicts, survey->count) {
		for (enum steward_end end = 0; end < STEWARD_ENDS; end++) {
			if (verdict->health != OK && verdict_has_end(verdict, end))
				phy_name_part(verdict, verdict->ends[end]);
		}
	}
}
