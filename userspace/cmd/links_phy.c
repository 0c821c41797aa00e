// SPDX-License-Identifier: GPL-2.0-only
/* What --phy adds to the text, the JSON and the metrics of "links". */
#include "userspace/fabric/phy.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/prometheus.h"
#include "links.h"

#define PART(name)	IB_STEWARD_PHY_PART_##name
#define ABSENT		"not available"

#define for_each_worst(survey, port) \
	for (port = (survey)->worst_raw_bers; \
	     port < (survey)->worst_raw_bers + SURVEY_WORST && *port; port++)

static const struct steward_name cable_types[] = {
	{ STEWARD_CABLE_ACTIVE, "active cable" },
	{ STEWARD_CABLE_TRANSCEIVER, "transceiver" },
	{ STEWARD_CABLE_COPPER, "copper" },
	{ STEWARD_CABLE_UNPLUGGED, "unplugged" },
	{}
};

/* The list grows with each release of firmware. */
static const struct steward_name down_reasons[] = {
	{ 0, "none recorded" },
	{ 1, "unknown to the firmware" },
	{ 2, "the BER was too high" },
	{ 3, "block lock was lost" },
	{ 4, "the lanes lost their alignment" },
	{ 5, "FEC lost its synchronisation" },
	{ 6, "the PLL lost its lock" },
	{ 7, "a FIFO overflowed" },
	{ 8, "a false SKIP was seen" },
	{ 9, "there were too many minor errors" },
	{ 10, "retransmission timed out" },
	{ 11, "heartbeats failed" },
	{ 12, "the credit watchdog expired" },
	{ 13, "there were too many link integrity errors" },
	{ 14, "a buffer was overrun" },
	{ 15, "an out-of-band command" },
	{ 16, "an out-of-band command, while the BER was high" },
	{ 17, "an in-band command" },
	{ 18, "an in-band command, while the BER was high" },
	{ 20, "the other end signalled a fault" },
	{ 21, "the other end began to train again" },
	{ 22, "a management command" },
	{ 23, "the cable was unplugged" },
	{ 24, "the module could not be reached" },
	{ 25, "the module was too hot" },
	{ 26, "the module's current was wrong" },
	{ 27, "the module needed too much power" },
	{ 28, "fast recovery, for the raw BER" },
	{ 29, "fast recovery, for the effective BER" },
	{ 30, "fast recovery, for the symbol BER" },
	{ 31, "fast recovery, for the credit watchdog" },
	{ 32, "the other end went to sleep" },
	{ 33, "the other end was disabled" },
	{ 34, "the other end was disabled and locked" },
	{ 35, "the other end was too hot" },
	{ 36, "the other end was forced down" },
	{ 37, "the other end was reset" },
	{ 38, "a reset without loss of power" },
	{ 43, "there were too many link recoveries" },
	{ 47, "the symbol error rate was too high" },
	{}
};

static const struct steward_name receivers[] = { { 1, "this end" }, { 2, "the other end" }, {} };
static const char *const directions[STEWARD_DIRECTIONS] = { "rx", "tx" };

static const char *type_of(const struct steward_phy *phy)
{
	return steward_name_of(cable_types, phy->cable_type) ?: "unknown";
}

static const char *source_of(const struct steward_phy_span *span)
{
	return span->rises ? "rises" : "totals";
}

static char *format_reason(u32 code)
{
	const char *words = steward_name_of(down_reasons, code);

	return words ? format("%s", words) : format("reason %u", code);
}

/* "12", "12/2" or "12/2/1"; NULL if the switch gives none. */
static char *format_cage(const struct steward_phy *phy)
{
	if (!phy->cage)
		return NULL;
	if (phy->cage_port && phy->cage_split)
		return format("%u/%u/%u", phy->cage, phy->cage_port, phy->cage_split);
	if (phy->cage_port || phy->cage_split)
		return format("%u/%u", phy->cage, phy->cage_port ?: phy->cage_split);
	return format("%u", phy->cage);
}

static double watts(u32 microwatts)
{
	return microwatts / 1e6;
}

/* Text */

/* Returns whether there is more to put on the line. */
static bool begin_row(const char *name, bool available)
{
	printf("    %-13s%s", name, available ? "" : ABSENT "\n");
	return available;
}

static void put_module(const struct phy_sample *sample)
{
	const struct steward_phy *phy = &sample->end.phy;

	if (!begin_row("module", phy->parts & PART(MODULE)))
		return;
	fputs(type_of(phy), stdout);
	if (phy->cable_type != STEWARD_CABLE_UNPLUGGED) {
		fputs(", ", stdout);
		links_put_escaped(phy_format_part(&sample->part));
	}
	putchar('\n');
}

static void put_bers(const struct steward_phy_span *span)
{
	u64 lane_errors = span->counts.lane_errors[span->worst_lane];

	if (!begin_row("BER", span->counts.bits))
		return;
	for (enum steward_ber_kind kind = 0; kind < STEWARD_BER_KINDS; kind++) {
		if (span->bers[kind].bits)
			printf("%s %.2g, ", phy_ber_names[kind], phy_ratio(span->bers[kind]));
		else
			printf("%s " ABSENT ", ", phy_ber_names[kind]);
	}
	fputs("from the ", stdout);
	links_put_escaped(phy_format_span(span));
	putchar('\n');
	if (lane_errors && begin_row("worst lane", true))
		printf("%u, with %llu raw errors\n", span->worst_lane, lane_errors);
}

static void put_sensors(const struct steward_phy *phy)
{
	for (enum steward_direction way = 0; way < STEWARD_DIRECTIONS; way++) {
		const struct steward_phy_power *power = &phy->power[way];

		if (!begin_row(way == STEWARD_RX ? "received" : "transmitted",
			       phy->parts & steward_phy_power_part(way)))
			continue;
		for (unsigned int lane = 0; lane < phy->lanes; lane++)
			printf("%.3f ", phy_dbm(power->lanes[lane]));
		if (power->low < power->high)
			printf("dBm, limits %.3f to %.3f\n", phy_dbm(power->low),
			       phy_dbm(power->high));
		else
			puts("dBm, limits " ABSENT);
	}
	if (!begin_row("temperature", phy->parts & PART(TEMPERATURE)))
		return;
	printf("%.1f C, limits ", phy_celsius(phy->temperature));
	if (phy->temperature_low < phy->temperature_high)
		printf("%.1f to %.1f\n", phy_celsius(phy->temperature_low),
		       phy_celsius(phy->temperature_high));
	else
		puts(ABSENT);
}

static void put_last_down(const struct steward_phy *phy)
{
	const char *receiver = steward_name_of(receivers, phy->down_blame);

	if (!begin_row("last down", phy->parts & PART(LINK_DOWN)))
		return;
	links_put_escaped(format_reason(phy->down_reason));
	if (phy->far_down_reason) {
		fputs("; at the other end: ", stdout);
		links_put_escaped(format_reason(phy->far_down_reason));
	}
	if (receiver)
		printf("; caused by the receiver at %s", receiver);
	putchar('\n');
}

void links_phy_print_text(const struct verdict *verdict)
{
	for (enum steward_end end = 0; end < STEWARD_ENDS; end++) {
		const struct phy_sample *sample = phy_of_end(verdict, end);
		char *cage;

		if (!sample)
			continue;
		fputs("  ", stdout);
		sweep_port_put_name(verdict->ends[end]);
		if (*sample->absence.text) {
			printf(": " ABSENT ": %s\n", sample->absence.text);
			continue;
		}
		cage = format_cage(&sample->end.phy);
		printf("%s%s\n", cage ? ", cage " : "", cage ?: "");
		free(cage);
		put_module(sample);
		put_bers(&sample->end.shown);
		put_sensors(&sample->end.phy);
		put_last_down(&sample->end.phy);
	}
}

void links_phy_print_worst_text(const struct survey *survey)
{
	struct sweep_port *const *port;

	if (*survey->worst_raw_bers)
		puts("The worst raw BERs, at the first port named:");
	for_each_worst(survey, port) {
		const struct phy_sample *sample = (*port)->phy;

		printf("  %-8.2g ", phy_ratio(sample->end.shown.bers[STEWARD_BER_RAW]));
		sweep_port_put_name(*port);
		fputs(" <-> ", stdout);
		sweep_port_put_name((*port)->peer);
		fputs(", from the ", stdout);
		links_put_escaped(phy_format_span(&sample->end.shown));
		if (*sample->part.serial)
			links_put_escaped(format("; serial number %s", sample->part.serial));
		putchar('\n');
	}
}

/* JSON */

/* Frees @text, which may be NULL. */
static void print_made(const char *name, char *text)
{
	if (text)
		print_string(name, text);
	free(text);
}

static void print_nonempty(const char *name, const char *text)
{
	if (text && *text)
		print_string(name, text);
}

static void print_bers(const struct steward_phy_span *span)
{
	u64 lane_errors = span->counts.lane_errors[span->worst_lane];

	print_open_object("ber");
	print_string("source", source_of(span));
	print_real("seconds", span->counts.age_ms / 1e3);
	for (enum steward_ber_kind kind = 0; kind < STEWARD_BER_KINDS; kind++) {
		if (span->bers[kind].bits)
			print_real(phy_ber_names[kind], phy_ratio(span->bers[kind]));
	}
	if (lane_errors) {
		print_uint("worst_lane", span->worst_lane);
		print_uint("worst_lane_errors", lane_errors);
	}
	print_close();
}

static void print_sensors(const struct steward_phy *phy)
{
	for (enum steward_direction way = 0; way < STEWARD_DIRECTIONS; way++) {
		const struct steward_phy_power *power = &phy->power[way];

		if (!(phy->parts & steward_phy_power_part(way)))
			continue;
		print_open_object(way == STEWARD_RX ? "rx_watts" : "tx_watts");
		print_open_list("lanes");
		for (unsigned int lane = 0; lane < phy->lanes; lane++)
			print_real(NULL, watts(power->lanes[lane]));
		print_close();
		if (power->low < power->high) {
			print_real("low", watts(power->low));
			print_real("high", watts(power->high));
		}
		print_close();
	}
	if (!(phy->parts & PART(TEMPERATURE)))
		return;
	print_open_object("celsius");
	print_real("value", phy_celsius(phy->temperature));
	if (phy->temperature_low < phy->temperature_high) {
		print_real("low", phy_celsius(phy->temperature_low));
		print_real("high", phy_celsius(phy->temperature_high));
	}
	print_close();
}

void links_phy_print_json(const struct verdict *verdict, enum steward_end end)
{
	const struct phy_sample *sample = phy_of_end(verdict, end);
	const struct steward_phy *phy;

	if (!sample)
		return;
	phy = &sample->end.phy;
	print_open_object("phy");
	print_nonempty("not_available", sample->absence.text);
	print_made("cage", format_cage(phy));
	if (phy->parts & PART(MODULE))
		print_string("module", type_of(phy));
	print_nonempty("vendor", sample->part.vendor);
	print_nonempty("part_number", sample->part.number);
	print_nonempty("serial_number", sample->part.serial);
	if (sample->end.shown.counts.bits)
		print_bers(&sample->end.shown);
	print_sensors(phy);
	if (phy->parts & PART(LINK_DOWN)) {
		print_open_object("last_down");
		print_uint("code", phy->down_reason);
		print_made("reason", format_reason(phy->down_reason));
		print_uint("far_code", phy->far_down_reason);
		print_made("far_reason", format_reason(phy->far_down_reason));
		print_nonempty("receiver", steward_name_of(receivers, phy->down_blame));
		print_close();
	}
	print_close();
}

void links_phy_print_summary_json(const struct survey *survey)
{
	struct sweep_port *const *port;

	print_open_object("phy");
	print_uint("ports", survey->phy_ports);
	print_uint("ports_read", survey->phy_ports_read);
	print_open_list("worst");
	for_each_worst(survey, port) {
		print_open_object(NULL);
		sweep_port_print_name(*port);
		print_open_object("peer");
		sweep_port_print_name((*port)->peer);
		print_close();
		print_nonempty("serial_number", (*port)->phy->part.serial);
		print_bers(&(*port)->phy->end.shown);
		print_close();
	}
	print_close();
	print_close();
}

/* Metrics */

static const struct metric port_count = {
	"phy_ports", "Ports whose physical layer was wanted."
}, ports_read = {
	"phy_ports_read", "Ports that told of their physical layer."
}, worst_ber = {
	"phy_worst_raw_ber_ratio", "The raw BER at the worse end of the ten worst cables."
};

#define LABELS(...)	((const struct label[]){ __VA_ARGS__, {} })

/* @more has at most five labels. */
static void put_sample(const struct metric *metric, const struct sweep_port *port,
		       const struct label *more, double value)
{
	char *num = format("%u", port->num), *guid = format_hex(port->owner->node.guid, 64);
	struct label labels[9] = {
		{ "node", sweep_label(port->owner) }, { "port", num }, { "guid", guid }
	};

	for (size_t i = 0; more[i].name; i++)
		labels[3 + i] = more[i];
	prometheus_real(metric, labels, value);
	free(guid);
	free(num);
}

static void put_info(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy *phy = &port->phy->end.phy;
	const struct part *part = &port->phy->part;
	char *cage = format_cage(phy);

	if (phy->parts & PART(MODULE))
		put_sample(metric, port,
			   LABELS({ "module", type_of(phy) }, { "vendor", part->vendor },
				  { "part_number", part->number },
				  { "serial_number", part->serial }, { "cage", cage }), 1);
	free(cage);
}

static void put_ber(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy_span *span = &port->phy->end.shown;

	for (enum steward_ber_kind kind = 0; kind < STEWARD_BER_KINDS; kind++) {
		if (span->bers[kind].bits)
			put_sample(metric, port,
				   LABELS({ "kind", phy_ber_names[kind] },
					  { "source", source_of(span) }),
				   phy_ratio(span->bers[kind]));
	}
}

static void put_worst_lane(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy_span *span = &port->phy->end.shown;

	if (span->counts.lane_errors[span->worst_lane])
		put_sample(metric, port, LABELS({}), span->worst_lane);
}

static void put_power(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy *phy = &port->phy->end.phy;

	for (enum steward_direction way = 0; way < STEWARD_DIRECTIONS; way++) {
		if (!(phy->parts & steward_phy_power_part(way)))
			continue;
		for (char lane[] = "0"; *lane < '0' + (int)phy->lanes; ++*lane)
			put_sample(metric, port,
				   LABELS({ "direction", directions[way] }, { "lane", lane }),
				   watts(phy->power[way].lanes[*lane - '0']));
	}
}

static void put_limits(const struct metric *metric, const struct sweep_port *port,
		       const char *direction, double low, double high)
{
	if (low >= high)
		return;
	put_sample(metric, port, LABELS({ "direction", direction }, { "limit", "low" }), low);
	put_sample(metric, port, LABELS({ "direction", direction }, { "limit", "high" }), high);
}

static void put_power_limits(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy *phy = &port->phy->end.phy;

	for (enum steward_direction way = 0; way < STEWARD_DIRECTIONS; way++) {
		if (phy->parts & steward_phy_power_part(way))
			put_limits(metric, port, directions[way], watts(phy->power[way].low),
				   watts(phy->power[way].high));
	}
}

static void put_temperature(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy *phy = &port->phy->end.phy;

	if (phy->parts & PART(TEMPERATURE))
		put_sample(metric, port, LABELS({}), phy_celsius(phy->temperature));
}

static void put_temperature_limits(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy *phy = &port->phy->end.phy;

	if (phy->parts & PART(TEMPERATURE))
		put_limits(metric, port, NULL, phy_celsius(phy->temperature_low),
			   phy_celsius(phy->temperature_high));
}

static void put_down_info(const struct metric *metric, const struct sweep_port *port)
{
	const struct steward_phy *phy = &port->phy->end.phy;
	char *reason = format_reason(phy->down_reason), *far = format_reason(phy->far_down_reason);

	if (phy->parts & PART(LINK_DOWN))
		put_sample(metric, port,
			   LABELS({ "reason", reason }, { "far_reason", far },
				  { "receiver", steward_name_of(receivers, phy->down_blame) }), 1);
	free(far);
	free(reason);
}

static const struct end_metric {
	struct metric metric;
	void (*put)(const struct metric *metric, const struct sweep_port *port);
} end_metrics[] = {
	{ { "phy_module_info", "The module in a port." }, put_info },
	{ { "phy_ber_ratio", "Errors for each bit that a port received." }, put_ber },
	{ { "phy_worst_lane", "The lane with the most raw errors, from 0." }, put_worst_lane },
	{ { "phy_power_watts", "The light on one lane." }, put_power },
	{ { "phy_power_limit_watts", "A module's alarm limit for light." }, put_power_limits },
	{ { "phy_temperature_celsius", "A module's temperature." }, put_temperature },
	{ { "phy_temperature_limit_celsius", "A module's alarm limit for temperature." },
	  put_temperature_limits },
	{ { "phy_last_down_info", "Why a port's link last went down." }, put_down_info },
};

static void put_ends(const struct survey *survey, const struct end_metric *row)
{
	const struct verdict *verdict;

	array_for_each(verdict, survey->verdicts, survey->count) {
		for (enum steward_end end = 0; end < STEWARD_ENDS; end++) {
			if (phy_of_end(verdict, end))
				row->put(&row->metric, verdict->ends[end]);
		}
	}
}

void links_phy_print_metrics(const struct survey *survey)
{
	struct sweep_port *const *port;

	prometheus_sample(&port_count, LABELS({}), survey->phy_ports);
	prometheus_sample(&ports_read, LABELS({}), survey->phy_ports_read);
	for_each_worst(survey, port) {
		const struct phy_sample *sample = (*port)->phy;

		put_sample(&worst_ber, *port,
			   LABELS({ "serial_number", sample->part.serial },
				  { "source", source_of(&sample->end.shown) }),
			   phy_ratio(sample->end.shown.bers[STEWARD_BER_RAW]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(end_metrics); i++)
		put_ends(survey, &end_metrics[i]);
}
