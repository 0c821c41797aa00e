// SPDX-License-Identifier: GPL-2.0-only
/* cc top: the ports that wait most, likely roots first, and the flows in congestion logs. */
#include "userspace/cc/request.h"
#include "userspace/fabric/congestion.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "userspace/lib/times.h"
#include "commands.h"

#define DEFAULT_INTERVAL_MS	2000
#define DEFAULT_LINES		20
#define BAR_WIDTH		10
#define MAX_COMPLAINTS		5

static struct {
	u64 interval_ms;
	size_t lines;
	bool flows;
} asked = { DEFAULT_INTERVAL_MS, DEFAULT_LINES };

enum { OPTION_FOR = OPTION_FIRST, OPTION_ALL, OPTION_FLOWS };

static const struct argp_option option_rows[] = {
	{ "for", OPTION_FOR, "TIME", 0, "the time between the two readings (2s)" },
	{ "all", OPTION_ALL, NULL, 0, "list every port and flow, not only the first 20" },
	{ "flows", OPTION_FLOWS, NULL, 0,
	  "add the flows in the nodes' congestion logs, which reading may empty" },
	{}
};

static void take_option(int key, char *value)
{
	if (key == OPTION_FOR)
		asked.interval_ms = sweep_parse_interval(value);
	else if (key == OPTION_ALL)
		asked.lines = SIZE_MAX;
	else
		asked.flows = true;
}

static const struct option_table own_options = { option_rows, take_option };

/* Ports */

static const struct {
	const char *name;
	const char *words;
} roles[] = {
	[ROLE_NONE] = { "none" },
	[ROLE_VICTIM] = { "victim" },
	[ROLE_SLOW_RECEIVER] = { "slow_receiver", "a slow receiver" },
	[ROLE_INCAST] = { "incast", "an incast" },
	[ROLE_FULL_TRUNK] = { "full_trunk", "a full trunk" },
	[ROLE_DEGRADED_LINK] = { "degraded_link", "a degraded link" },
}, doubts[] = {
	[DOUBT_UNIT] = { "unit_unknown", "unit unknown" },
	[DOUBT_WRONG_UNIT] = { "unit_wrong", "unit unknown: the usual one gives over 100%" },
	[DOUBT_STUCK] = { "stuck", "the counter is stuck at its maximum" },
	[DOUBT_NO_COUNTER] = { "no_counter", "it has no such counter" },
};

static unsigned int parts_of(double share, unsigned int whole)
{
	return min(share, 1) * whole + 0.5;
}

/* A negative share is not known. */
static void put_share(double share)
{
	unsigned int i;

	if (share < 0) {
		printf("%*s    ?  ", BAR_WIDTH, "");
		return;
	}
	for (i = 0; i < BAR_WIDTH; i++)
		putchar(i < parts_of(share, BAR_WIDTH) ? '#' : '.');
	printf(" %3u%%  ", parts_of(share, 100));
}

static void print_line(const struct load *load)
{
	char rate[STEWARD_RATE_TEXT];
	const char *separator = "  ";

	put_share(load->doubt ? -1 : load->waiting);
	put_share(load->sending);
	sweep_port_put_name(load->port);
	fputs(" -> ", stdout);
	sweep_port_put_name(load->port->peer);

	if (load_is_root(load))
		printf("  likely root: %s", roles[load->role].words);
	if (load->role == ROLE_DEGRADED_LINK)
		printf(", at %s",
		       steward_rate_text(steward_rate_of(load->port->info.active), rate));
	if (load->role == ROLE_VICTIM) {
		fputs("  likely victim of ", stdout);
		sweep_port_put_name(load->root);
	}
	if (load->role)
		separator = "; ";
	if (load->doubt) {
		printf("%swait +%llu, %s", separator, load->wait, doubts[load->doubt].words);
		separator = "; ";
	}
	if (load->discards)
		printf("%sdiscarded %llu packets", separator, load->discards);
	putchar('\n');
}

static void print_port(const char *name, const struct sweep_port *port)
{
	print_open_object(name);
	sweep_port_print_name(port);
	print_close();
}

static void print_permille(const char *name, double share)
{
	if (share < 0)
		print_unknown(name, "?");
	else
		print_uint(name, parts_of(share, 1000));
}

static void print_object(const struct load *load)
{
	print_open_object(NULL);
	print_port("from", load->port);
	print_port("to", load->port->peer);
	print_permille("waiting_permille", load->doubt ? -1 : load->waiting);
	print_permille("sending_permille", load->sending);
	print_uint("xmit_wait", load->wait);
	print_uint("xmit_discards", load->discards);
	if (load->doubt)
		print_string("doubt", doubts[load->doubt].name);
	print_string("likely", roles[load->role].name);
	if (load_is_root(load))
		print_uint("victims", load->victims);
	else if (load->root)
		print_port("root", load->root);
	print_close();
}

static void print_loads(const struct congestion *congestion)
{
	size_t i, shown = min(congestion->count, asked.lines);
	char *interval = format_duration(asked.interval_ms);

	print_json_only(true);
	print_uint("interval_ms", asked.interval_ms);
	print_uint("ports", congestion->ports);
	print_uint("ports_read", congestion->ports_read);
	print_uint("ports_waiting", congestion->count);
	print_uint("roots", congestion->roots);
	print_json_only(false);

	if (shown)
		print_text("%-*s%-*s%s", BAR_WIDTH + 7, "WAITING", BAR_WIDTH + 7, "SENDING",
			   "PORT");
	print_open_items("top");
	for (i = 0; i < shown; i++)
		(options.json ? print_object : print_line)(&congestion->loads[i]);
	print_close();
	if (shown < congestion->count)
		print_text("and %zu more, which --all lists", congestion->count - shown);
	print_text("%zu of the %zu ports read waited in %s, with %zu likely root%s",
		   congestion->count, congestion->ports_read, interval, congestion->roots,
		   congestion->roots == 1 ? "" : "s");
	free(interval);
}

static void print_trunks(const struct sweep *sweep, const struct selection *selection)
{
	const struct sweep_port *port;
	size_t trunks = 0;

	sweep_for_each_port(sweep, port)
		trunks += port->selected && port->peer && sweep_is_switch(port->owner) &&
			  sweep_is_first_end(port, port->peer);
	if (options.json)
		print_uint("trunks", trunks);
	if (!trunks && selection_no_trunk(selection))
		print_text("%s", selection_no_trunk(selection));
}

/* Says which nodes left ports unread, and returns whether any did. */
static bool complain_of_gaps(const struct sweep *sweep, const struct congestion *congestion)
{
	struct sweep_node *node;
	unsigned int complaints = 0;

	if (congestion->ports && congestion->ports_read == congestion->ports)
		return false;
	sweep_for_each_node(sweep, node) {
		if (node->failure && complaints++ < MAX_COMPLAINTS)
			complain("%s: %s", sweep_label(node), node->failure);
	}
	complain("the transmit wait of %zu of %zu ports is not known, so a root may be missing",
		 congestion->ports - congestion->ports_read, congestion->ports);
	return true;
}

/* Flows */

struct flow {
	u32 from_lid;
	u32 to_lid;
	u32 events;
};

struct flows {
	const struct sweep *sweep;
	struct flow *flows;
	size_t count;
	size_t logs;
	size_t logs_read;
};

static u32 base_lid(const struct flows *flows, u32 lid)
{
	const struct sweep_node *node = sweep_node_of_lid(flows->sweep, lid);

	return node ? node->node.lid : lid;
}

/* A switch logs the packets that it marked, and an HCA the flows of its own that it slowed. */
static void take_log(struct cc_result *result, void *context)
{
	const struct steward_record *event;
	struct flows *flows = context;
	u32 from, to;

	flows->logs_read += !result->failure;
	cc_state_for_each(&result->state, IB_STEWARD_A_CC_STATE_LOG_EVENT, event) {
		from = steward_record_get(event, IB_STEWARD_A_CC_LOG_EVENT_SLID);
		to = steward_record_get(event, IB_STEWARD_A_CC_LOG_EVENT_DLID) ?:
		     steward_record_get(event, IB_STEWARD_A_CC_LOG_EVENT_REMOTE_LID);
		flows->flows = array_grow(flows->flows, flows->count, sizeof(*flows->flows));
		flows->flows[flows->count++] = (struct flow){
			base_lid(flows, from ?: result->dest.node.lid), base_lid(flows, to), 1
		};
	}
}

static int by_ends(const void *left, const void *right)
{
	const struct flow *a = left, *b = right;

	return compare_numbers(a->to_lid, b->to_lid) ?: compare_numbers(a->from_lid, b->from_lid);
}

static int by_events(const void *left, const void *right)
{
	const struct flow *a = left, *b = right;

	return compare_numbers(b->events, a->events) ?: by_ends(a, b);
}

static void total_flows(struct flows *flows)
{
	size_t i, kept = 0;

	if (!flows->count)
		return;
	qsort(flows->flows, flows->count, sizeof(*flows->flows), by_ends);
	for (i = 1; i < flows->count; i++) {
		if (by_ends(&flows->flows[kept], &flows->flows[i]))
			flows->flows[++kept] = flows->flows[i];
		else
			flows->flows[kept].events++;
	}
	flows->count = kept + 1;
	qsort(flows->flows, flows->count, sizeof(*flows->flows), by_events);
}

static void read_flows(struct flows *flows, const struct port *port)
{
	struct dest *dests = allocated(calloc(flows->sweep->node_count + 1, sizeof(*dests)));
	struct cc_request request = {
		.port = port,
		.access = &cc_access,
		.dests = dests,
		.work.attributes = BIT(IB_STEWARD_CC_ATTRIBUTE_LOG),
		.result = take_log,
		.context = flows,
	};
	const struct sweep_node *node;

	sweep_for_each_node(flows->sweep, node) {
		if (sweep_node_has_selected_port(node))
			dests[request.count++].node = node->node;
	}
	flows->logs = request.count;
	if (request.count)
		cc_request_run(&request);
	total_flows(flows);
	free(dests);
}

static char *name_of_lid(const struct flows *flows, u32 lid)
{
	struct sweep_node *node = sweep_node_of_lid(flows->sweep, lid);

	return node ? format("%s", sweep_label(node)) : format("lid %u", lid);
}

static void print_flow(const struct flows *flows, const struct flow *flow)
{
	char *from = name_of_lid(flows, flow->from_lid), *to = name_of_lid(flows, flow->to_lid);
	char *ends = format("%s -> %s", from, to), *escaped = format_escaped(ends);

	print_text("%6u  %s", flow->events, escaped);
	print_json_only(true);
	print_open_object(NULL);
	print_string("from", from);
	print_uint("from_lid", flow->from_lid);
	print_string("to", to);
	print_uint("to_lid", flow->to_lid);
	print_uint("events", flow->events);
	print_close();
	print_json_only(false);
	free(escaped);
	free(ends);
	free(from);
	free(to);
}

static void print_flows(const struct flows *flows)
{
	size_t i, events = 0;

	if (flows->count) {
		print_text("%s", "");
		print_text("EVENTS  FLOW");
	}
	print_open_items("flows");
	for (i = 0; i < flows->count; i++) {
		events += flows->flows[i].events;
		if (i < asked.lines)
			print_flow(flows, &flows->flows[i]);
	}
	print_close();
	print_text("%zu events of %zu flows in the logs of %zu of %zu nodes", events, flows->count,
		   flows->logs_read, flows->logs);
	print_json_only(true);
	print_uint("events", events);
	print_uint("logs", flows->logs);
	print_uint("logs_read", flows->logs_read);
	print_json_only(false);
}

static void measure(struct sweep *sweep, const struct port *port, struct selection *selection,
		    struct congestion *congestion)
{
	struct sweep_query query = { .counters = CONGESTION_COUNTERS };
	struct steward_error error;
	struct sweep_sample *before;
	int err;

	if (sweep_take(sweep, &(struct sweep_request){ port, selection, query }, &error))
		die(STATUS_FAILED, "%s", error.text);
	selection_require(selection);
	before = sweep->samples;
	sweep->samples = NULL;
	sweep_wait(asked.interval_ms);

	/* The module follows each node to a new LID, but the logs name LIDs too. */
	query.tick = true;
	err = sweep_read(sweep, &query, &error);
	if (err && (err != -ESTALE || asked.flows))
		die(STATUS_FAILED, "%s", error.text);
	congestion_find(congestion, sweep, before);
	free(before);
}

/* Of a host's subnets, the first. */
static const struct port *choose_port(void)
{
	const struct port **ports, *port = NULL;
	size_t count;

	ports = sweep_choose_ports(&count);
	for (size_t i = 0; i < count; i++) {
		if (!port && !ports[i]->abilities[IB_STEWARD_ABILITY_SA].error)
			port = ports[i];
		else
			complain("warning: the subnet of %s/%u is left out; -C chooses it",
				 ports[i]->device, ports[i]->num);
	}
	free(ports);
	return port;
}

static int run_top(int argc, char **argv)
{
	struct congestion congestion;
	struct selection selection;
	struct sweep sweep = {};
	struct flows flows = { .sweep = &sweep };
	const struct port *port;
	bool incomplete;

	selection_parse(&selection, argc, argv);
	if (asked.flows)
		cc_access_read_keys(&cc_access);
	port = choose_port();
	measure(&sweep, port, &selection, &congestion);
	if (asked.flows)
		read_flows(&flows, port);

	print_open_object(NULL);
	print_loads(&congestion);
	print_trunks(&sweep, &selection);
	if (asked.flows)
		print_flows(&flows);
	print_close();

	incomplete = complain_of_gaps(&sweep, &congestion) || flows.logs_read < flows.logs;
	if (port_is_limited_member(port)) {
		complain(PORT_SEES_PART, port->device, port->num);
		incomplete = true;
	}

	cc_access_wipe(&cc_access);
	free(flows.flows);
	free(congestion.loads);
	sweep_free(&sweep);
	selection_free(&selection);
	return incomplete ? STATUS_FAILED : STATUS_DONE;
}

const struct command cc_top_command = {
	.name = "cc top",
	.arguments = "[DEST...]",
	.summary = "show where the subnet is congested",
	.help =
"Reads the ports' counters twice, and ranks the ports by the share of the time\n"
"that they waited to send. Likely roots come before their victims. With DEST, it\n"
"looks only at the cables of those nodes. TIME is 30s, 5m or 2h.\n"
"\n" DEST_HELP,
	.tables = { &own_options, &selection_options, &dest_options, &cc_path_options,
		    &cc_agent_options },
	.epilog =
		"Exit status: 0 if every port was read, congested or not; else 1; 2 on bad usage.\n",
	.takes = TAKES_FABRIC | TAKES_JSON,
	.run = run_top,
	.complete = dest_complete,
};
