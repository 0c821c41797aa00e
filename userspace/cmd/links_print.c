// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/prometheus.h"
#include "userspace/lib/times.h"
#include "userspace/nl/watch.h"
#include "links.h"

#define for_each_verdict(survey, verdict) \
	array_for_each(verdict, (survey)->verdicts, (survey)->count)
#define for_each_fault(verdict, fault) \
	array_for_each(fault, (verdict)->faults, (verdict)->fault_count)

static size_t count_cables(const struct survey *survey)
{
	size_t count = 0;

	for (size_t health = 0; health < ARRAY_SIZE(survey->cables); health++)
		count += survey->cables[health];
	return count;
}

static const char *health_name(enum ib_steward_health health)
{
	return steward_name_of(steward_health_names, health);
}

static const char *counter_of(const struct fault *fault)
{
	return steward_name_of(steward_counter_names, fault->finding.counter);
}

static const char *type_of(const struct verdict *verdict)
{
	if (!verdict->ends[STEWARD_FAR])
		return "unknown";
	return verdict_is_of_trunk(verdict) ? "trunk" : "host";
}

/* Zeros unless it is of a cable that is up. */
static struct steward_rate rate_of(const struct verdict *verdict)
{
	const struct sweep_port *port = verdict->ends[STEWARD_NEAR];

	if (!port || !port->peer || port->peer != verdict->ends[STEWARD_FAR])
		return (struct steward_rate){};
	return steward_rate_of(port->info.active);
}

/* Of the faults that give the verdict its health, when the first began; or 0. */
static u64 since_of(const struct verdict *verdict)
{
	const struct fault *fault;
	u64 since_ms = 0;

	for_each_fault(verdict, fault) {
		if (fault->finding.since_ms && fault->finding.health == verdict->health)
			since_ms = min(since_ms ?: U64_MAX, fault->finding.since_ms);
	}
	return since_ms;
}

static bool has_counters(const struct verdict *verdict, enum steward_end end)
{
	return verdict_has_end(verdict, end) && sweep_port_was_read(verdict->ends[end]);
}

/* Text */

void links_put_escaped(char *text)
{
	print_plug_in_text(text);
	free(text);
}

/* In the words of "health", but that either end has its name. */
static char *describe(const struct verdict *verdict, const struct fault *fault)
{
	struct steward_finding finding = fault->finding;
	char text[2 * STEWARD_FINDING_TEXT];
	const char *end = NULL;

	if (fault->text && finding.advice)
		return format("%s: %s (%s)", fault_kind_name(fault), fault->text, finding.advice);
	if (fault->text)
		return format("%s: %s", fault_kind_name(fault), fault->text);
	if (fault->at_end)
		end = sweep_port_name(verdict->ends[finding.far_end]);
	finding.far_end = end;
	steward_finding_describe(&finding, end, text, sizeof(text));
	return format("%s", text);
}

static void put_since(u64 since_ms)
{
	char text[sizeof("YYYYYYYYYYY-03-01T14:05:09Z")];
	time_t seconds = since_ms / 1000;
	struct tm parts;

	if (since_ms && gmtime_r(&seconds, &parts) &&
	    strftime(text, sizeof(text), "%FT%TZ", &parts))
		printf("; since %s", text);
}

static void print_line(const struct verdict *verdict)
{
	struct steward_rate rate = rate_of(verdict);
	char text[STEWARD_RATE_TEXT];
	const char *separator = "";
	const struct fault *fault;

	printf("%s ", health_word(verdict->health));
	if (verdict->subject == ON_CABLE) {
		sweep_port_put_name(verdict->ends[STEWARD_NEAR]);
		fputs(" <-> ", stdout);
		sweep_port_put_name(verdict->ends[STEWARD_FAR]);
	} else {
		links_put_escaped(format("%s", verdict->name ?: "subnet"));
	}
	putchar(' ');

	if (verdict->health == IB_STEWARD_HEALTH_OK && rate.lanes) {
		fputs(steward_rate_text(rate, text), stdout);
		separator = "; ";
	}
	for_each_fault(verdict, fault) {
		fputs(separator, stdout);
		links_put_escaped(describe(verdict, fault));
		separator = "; ";
	}
	put_since(since_of(verdict));
	putchar('\n');
	links_phy_print_text(verdict);
}

void links_print_text(const struct survey *survey, const char *no_trunk)
{
	char *interval = format_duration(survey->interval_ms);
	const size_t *cables = survey->cables;
	const struct verdict *verdict;

	for_each_verdict(survey, verdict)
		print_line(verdict);
	printf("%s summary: %zu cable%s, ", health_word(survey->health), count_cables(survey),
	       count_cables(survey) == 1 ? "" : "s");
	printf("%zu critical, %zu warning, %zu unknown; read %zu of %zu ports",
	       cables[IB_STEWARD_HEALTH_CRITICAL], cables[IB_STEWARD_HEALTH_WARNING],
	       cables[IB_STEWARD_HEALTH_UNKNOWN], survey->ports_read, survey->ports);
	if (survey->ports_cleared)
		printf(", %zu of them cleared in between", survey->ports_cleared);
	if (survey->has_phy)
		printf("; the physical layer of %zu of %zu", survey->phy_ports_read,
		       survey->phy_ports);
	if (survey->unseen)
		printf("; %zu not seen now", survey->unseen);
	if (survey->has_rises)
		printf("; judged rises over %s", interval);
	else if (survey->ports_read || !survey->unseen)
		printf("; judged totals of unknown age, as this is the first reading");
	if (no_trunk && !survey->trunks)
		printf("; %s", no_trunk);
	putchar('\n');
	links_phy_print_worst_text(survey);
	free(interval);
}

/* JSON */

static void print_counters(const char *name, const struct steward_perf_reading *reading,
			   u32 counters)
{
	print_open_object(name);
	for (const struct steward_name *id = steward_perf_counter_names; id->name; id++) {
		if (reading && reading->bits[id->value] && (counters & BIT(id->value)))
			print_uint(id->name, reading->values[id->value]);
	}
	print_close();
}

static void print_end(const struct verdict *verdict, enum steward_end end, u32 counters)
{
	const struct sweep_port *port = verdict->ends[end];
	bool read = has_counters(verdict, end);

	print_open_object(NULL);
	sweep_port_print_name(port);
	print_counters("totals", read ? &port->sample->counters : NULL, counters);
	if (read && port->rises)
		print_counters("rises", port->rises, counters);
	links_phy_print_json(verdict, end);
	print_close();
}

static void print_fault(const struct fault *fault)
{
	const struct steward_finding *finding = &fault->finding;

	print_open_object(NULL);
	print_string("kind", fault_kind_name(fault));
	print_string("health", health_name(finding->health));
	if (fault->at_end)
		print_uint("end", finding->far_end);
	if (counter_of(fault))
		print_string("counter", counter_of(fault));
	if (counter_of(fault) && finding->kind != IB_STEWARD_FINDING_KIND_RECOVERING &&
	    finding->kind != IB_STEWARD_FINDING_KIND_RESET)
		print_uint("count", finding->found_value);
	print_string("found", fault->text ?: finding->found);
	if (*finding->wanted)
		print_string("wanted", finding->wanted);
	if (finding->advice)
		print_string("advice", finding->advice);
	if (finding->since_ms)
		print_uint("since_ms", finding->since_ms);
	print_close();
}

static void print_verdict(const struct verdict *verdict, u32 counters)
{
	struct steward_rate rate = rate_of(verdict);
	char text[STEWARD_RATE_TEXT];
	const struct fault *fault;
	const char *advice = NULL;

	print_open_object(NULL);
	print_string("health", health_name(verdict->health));
	if (verdict->name)
		print_string("name", verdict->name);
	if (verdict->node)
		print_hex("guid", verdict->node->node.guid, 64);
	if (verdict->subject == ON_CABLE) {
		print_string("type", type_of(verdict));
		print_open_list("ends");
		for (enum steward_end end = 0; end < STEWARD_ENDS && verdict->ends[end]; end++)
			print_end(verdict, end, counters);
		print_close();
	}
	if (rate.lanes)
		print_string("rate", steward_rate_text(rate, text));
	print_open_list("findings");
	for_each_fault(verdict, fault) {
		print_fault(fault);
		if (!advice && fault->finding.health != IB_STEWARD_HEALTH_OK)
			advice = fault->finding.advice;
	}
	print_close();
	if (advice)
		print_string("advice", advice);
	print_close();
}

static void print_list(const struct survey *survey, const char *name, enum subject subject,
		       u32 counters)
{
	const struct verdict *verdict;

	(subject == ON_CABLE ? print_open_stream : print_open_list)(name);
	for_each_verdict(survey, verdict) {
		if (verdict->subject == subject)
			print_verdict(verdict, counters);
	}
	print_close();
}

void links_print_json(const struct survey *survey, u32 counters)
{
	print_open_object(NULL);
	print_list(survey, "cables", ON_CABLE, counters);
	print_string("health", health_name(survey->health));
	print_string("judged", survey->has_rises ? "rises" : "totals");
	if (survey->has_rises)
		print_uint("interval_ms", survey->interval_ms);
	print_open_object("summary");
	print_uint("cables", count_cables(survey));
	for (const struct steward_name *health = steward_health_names; health->name; health++)
		print_uint(health->name, survey->cables[health->value]);
	print_uint("trunks", survey->trunks);
	print_uint("unseen", survey->unseen);
	print_uint("ports", survey->ports);
	print_uint("ports_read", survey->ports_read);
	print_uint("ports_cleared", survey->ports_cleared);
	print_close();
	if (survey->has_phy)
		links_phy_print_summary_json(survey);
	print_list(survey, "subnet", ON_SUBNET, counters);
	print_list(survey, "switches", ON_SWITCH, counters);
	print_list(survey, "hosts", ON_HOST, counters);
	print_close();
}

/* Metrics */

#define HEALTHS	": 0 ok, 1 warning, 2 critical, 3 unknown."
#define DATA_UNIT	4	/* bytes */

static const struct metric sweep_health = {
	"links_health", "The verdict on the whole sweep" HEALTHS
}, cable_count = {
	"links_cables", "Cables with this verdict."
}, port_count = {
	"links_ports", "Ports whose counters were to be read."
}, ports_read = {
	"links_ports_read", "Ports whose counters were read."
}, interval_length = {
	"links_interval_seconds", "The time over which rises were judged.", true
}, subnet_health = {
	"subnet_health", "The verdict on what concerns no one cable, switch or host" HEALTHS
}, switch_health = {
	"switch_health", "The verdict on a switch" HEALTHS
}, host_health = {
	"host_health", "The verdict on a host whose cables are all down" HEALTHS
}, cable_health = {
	"cable_health", "The verdict on a cable" HEALTHS
}, cable_since = {
	"cable_since_timestamp_seconds", "When what gives a cable its verdict began.", true
}, cable_rate = {
	"cable_rate_bytes_per_second", "The rate of a cable that is up."
}, cable_counter = {
	"cable_end_total", "A counter at one end of a cable."
}, cable_transmitted = {
	"cable_end_transmit_bytes_total", "Data that one end of a cable has sent."
}, cable_received = {
	"cable_end_receive_bytes_total", "Data that one end of a cable has received."
};

/* Names need not be unique, so the GUID and number of the port are among them. */
struct end_labels {
	char guid[sizeof("0x0002c90300a1b2c0")];
	char num[sizeof("254")];
	char peer_num[sizeof("254")];
	struct label labels[8];
};

/* Returns the place for one more label. */
static struct label *label_end(struct end_labels *to, const struct verdict *verdict,
			       enum steward_end end)
{
	const struct sweep_port *port = verdict->ends[end], *peer = verdict->ends[!end];

	*to = (struct end_labels){
		.labels = {
			{ "node", sweep_label(port->owner) },
			{ "port", to->num },
			{ "guid", to->guid },
			{ "peer", peer ? sweep_label(peer->owner) : NULL },
			{ "peer_port", peer ? to->peer_num : NULL },
			{ "type", type_of(verdict) },
		},
	};
	snprintf(to->guid, sizeof(to->guid), "0x%016llx", port->owner->node.guid);
	snprintf(to->num, sizeof(to->num), "%u", port->num);
	snprintf(to->peer_num, sizeof(to->peer_num), "%u", peer ? peer->num : 0);
	return &to->labels[ARRAY_SIZE(to->labels) - 2];
}

static void put_end(const struct verdict *verdict, enum steward_end end,
		    const struct metric *metric, u32 counters)
{
	bool data = metric != &cable_counter;
	const struct steward_perf_reading *reading;
	struct end_labels labels;
	struct label *last;

	if (!counters || !has_counters(verdict, end))
		return;
	reading = &verdict->ends[end]->sample->counters;
	last = label_end(&labels, verdict, end);
	for (const struct steward_name *id = steward_perf_counter_names; id->name; id++) {
		*last = (struct label){ "counter", data ? NULL : id->name };
		if (reading->bits[id->value] && (counters & BIT(id->value)))
			prometheus_sample(metric, labels.labels,
					  reading->values[id->value] * (data ? DATA_UNIT : 1));
	}
}

static void put_ends(const struct survey *survey, const struct metric *metric, u32 counters)
{
	const struct verdict *verdict;

	for_each_verdict(survey, verdict) {
		put_end(verdict, STEWARD_NEAR, metric, counters);
		put_end(verdict, STEWARD_FAR, metric, counters);
	}
}

static const char *cause_of(const struct verdict *verdict)
{
	if (verdict->health == IB_STEWARD_HEALTH_OK)
		return NULL;
	return counter_of(verdict->faults) ?: fault_kind_name(verdict->faults);
}

/* One sample for each cause. The worst verdicts come first. */
static void put_subnets(const struct survey *survey)
{
	const struct verdict *verdict, *first;

	for_each_verdict(survey, verdict) {
		if (verdict->subject != ON_SUBNET || !cause_of(verdict))
			continue;
		for_each_verdict(survey, first) {
			if (first->subject == ON_SUBNET &&
			    first->faults->finding.kind == verdict->faults->finding.kind)
				break;
		}
		if (first == verdict)
			prometheus_sample(&subnet_health, (const struct label[]){
				{ "cause", cause_of(verdict) }, {}
			}, verdict->health);
	}
}

static void put_nodes(const struct survey *survey, enum subject subject,
		      const struct metric *metric)
{
	const struct verdict *verdict;
	char *guid;

	for_each_verdict(survey, verdict) {
		if (verdict->subject != subject)
			continue;
		guid = verdict->node ? format_hex(verdict->node->node.guid, 64) : NULL;
		prometheus_sample(metric, (const struct label[]){
			{ "node", verdict->name }, { "guid", guid }, { "cause", cause_of(verdict) },
			{}
		}, verdict->health);
		free(guid);
	}
}

static void put_cables(const struct survey *survey, const struct metric *metric)
{
	const struct verdict *verdict;
	struct end_labels labels;
	struct label *last;
	u64 value;

	for_each_verdict(survey, verdict) {
		if (verdict->subject != ON_CABLE)
			continue;
		if (metric == &cable_health)
			value = verdict->health;
		else if (metric == &cable_since)
			value = verdict->health == IB_STEWARD_HEALTH_OK ? 0 : since_of(verdict);
		else
			value = steward_rate_mbps(rate_of(verdict)) * (1000000ULL / BITS_PER_BYTE);
		if (!value && metric != &cable_health)
			continue;
		last = label_end(&labels, verdict, STEWARD_NEAR);
		if (metric == &cable_health)
			*last = (struct label){ "cause", cause_of(verdict) };
		prometheus_sample(metric, labels.labels, value);
	}
}

void links_print_metrics(const struct survey *survey, u32 counters)
{
	const u32 sent = BIT(STEWARD_PERF_XMIT_DATA), received = BIT(STEWARD_PERF_RECEIVE_DATA);
	const struct label none[1] = {};

	prometheus_begin();
	prometheus_sample(&sweep_health, none, survey->health);
	for (const struct steward_name *health = steward_health_names; health->name; health++)
		prometheus_sample(&cable_count,
				  (const struct label[]){ { "health", health->name }, {} },
				  survey->cables[health->value]);
	prometheus_sample(&port_count, none, survey->ports);
	prometheus_sample(&ports_read, none, survey->ports_read);
	if (survey->has_rises)
		prometheus_sample(&interval_length, none, survey->interval_ms);

	put_subnets(survey);
	put_nodes(survey, ON_SWITCH, &switch_health);
	put_nodes(survey, ON_HOST, &host_health);
	put_cables(survey, &cable_health);
	put_cables(survey, &cable_since);
	put_cables(survey, &cable_rate);
	put_ends(survey, &cable_counter, counters & ~(sent | received));
	put_ends(survey, &cable_transmitted, counters & sent);
	put_ends(survey, &cable_received, counters & received);
	if (survey->has_phy)
		links_phy_print_metrics(survey);
	prometheus_end();
}
