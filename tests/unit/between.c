// SPDX-License-Identifier: GPL-2.0-only
/* --between on seeded fabrics of any shape, against all distances by Floyd and Warshall. */
#include "userspace/fabric/sweep.h"

#include "expect.h"

#define MAX_SWITCHES	150
#define RADIX		6
#define FAR_AWAY	1000

static unsigned int distance[MAX_SWITCHES][MAX_SWITCHES];

static void make_fabric(struct sweep *sweep, size_t count, unsigned int percent_named)
{
	struct sweep_port *a, *b;

	*sweep = (struct sweep){
		.nodes = calloc(count, sizeof(*sweep->nodes)),
		.node_count = count,
		.ports = calloc(count * RADIX, sizeof(*sweep->ports)),
		.port_count = count * RADIX,
	};
	for (size_t i = 0; i < count; i++) {
		sweep->nodes[i].node.guid = i + 1;
		sweep->nodes[i].node.type = IB_STEWARD_NODE_TYPE_SWITCH;
		sweep->nodes[i].port_count = RADIX;
		sweep->nodes[i].named = random() % 100 < percent_named;
	}
	sweep_arrange(sweep);
	for (size_t i = 0; i < 3 * count; i++) {
		a = &sweep->ports[random() % sweep->port_count];
		b = &sweep->ports[random() % sweep->port_count];
		if (a != b && !a->peer && !b->peer) {
			a->peer = b;
			b->peer = a;
		}
	}
}

static void measure(const struct sweep *sweep)
{
	const size_t count = sweep->node_count;
	const struct sweep_port *port;

	for (size_t n = 0; n < count * count; n++)
		distance[n / count][n % count] = FAR_AWAY;
	sweep_for_each_port(sweep, port) {
		if (port->peer)
			distance[port->owner - sweep->nodes][port->peer->owner - sweep->nodes] = 1;
	}
	for (size_t k = 0; k < count; k++)
		distance[k][k] = 0;
	for (size_t k = 0; k < count; k++) {
		for (size_t i = 0; i < count; i++) {
			for (size_t j = 0; j < count; j++)
				distance[i][j] = min(distance[i][j],
						     distance[i][k] + distance[k][j]);
		}
	}
}

static bool is_on_a_shortest_path(const struct sweep *sweep, const struct sweep_port *port)
{
	size_t u = port->owner - sweep->nodes, v = port->peer->owner - sweep->nodes;

	for (size_t i = 0; i < sweep->node_count; i++) {
		for (size_t j = 0; sweep->nodes[i].named && j < sweep->node_count; j++) {
			if (sweep->nodes[j].named &&
			    distance[i][u] + 1 + distance[v][j] == distance[i][j])
				return true;
		}
	}
	return false;
}

TEST(exactly_the_trunks_on_shortest_paths)
{
	static const unsigned int percents[] = { 3, 10, 30, 60 };
	size_t counts[2] = {};
	struct sweep_port *port;
	struct sweep sweep;

	for (unsigned int seed = 1; seed <= 40; seed++) {
		srandom(seed);
		make_fabric(&sweep, seed % 10 ? 2 + seed * 2 : MAX_SWITCHES,
			    percents[seed / 3 % 4]);
		measure(&sweep);
		sweep_select_between(&sweep);
		sweep_for_each_port(&sweep, port) {
			ASSERT_EQ(port->peer && is_on_a_shortest_path(&sweep, port),
				  port->selected);
			counts[port->selected] += !!port->peer;
		}
		sweep_free(&sweep);
	}
	EXPECT_LT(1000, counts[false]);
	EXPECT_LT(1000, counts[true]);
}

TEST_HARNESS_MAIN
