// SPDX-License-Identifier: GPL-2.0-only
/*
 * A congestion control agent on libibumad, for ports that have none. It plays an
 * HCA, and a switch towards requests for one of the port's GIDs. The attributes
 * are structures of its own, so that no mistake is shared with the module, and
 * each field starts with a value of its own, so that a test can tell them apart.
 */
#include <assert.h>
#include <endian.h>
#include <err.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLASS_VERSION	2
#define TABLE_BLOCKS	3
#define BLOCK_ENTRIES	64
#define SWITCH_PORTS	96
#define BLOCK_PORTS	48
#define SLS		16
#define MASK_BYTES	32
#define NO_ANSWER	(-1)

enum {
	ATTR_INFO = 0x11,
	ATTR_KEY,
	ATTR_LOG,
	ATTR_SWITCH,
	ATTR_SWITCH_PORT,
	ATTR_CA,
	ATTR_TABLE,
	ATTR_TIMESTAMP,
};

struct key_info {
	__be64 key;
	__u8 protect, reserved;
	__be16 lease, violations;
};

struct switch_setting {
	__be32 map;
	__u8 victim[MASK_BYTES], credit[MASK_BYTES];
	__u8 threshold, packet_size, cs_threshold, reserved;
	__be16 cs_delay, marking_rate;
};

struct port_setting {
	__u8 flags, packet_size;
	__be16 marking_rate;
};

struct ca_setting {
	__be16 control, map;
	struct {
		__be16 timer;
		__u8 increase, trigger, min, reserved[3];
	} sl[SLS];
};

struct table_block {
	__be16 limit, reserved, entries[BLOCK_ENTRIES];
};

struct switch_log {
	__u8 type, flags;
	__be16 count;
	__be32 now;
	__u8 ports[MASK_BYTES];
	struct {
		__be16 slid, dlid;
		__be32 sl, time;
	} events[15];
};

struct ca_log {
	__u8 type, flags;
	__be16 count, sls, reserved;
	__be32 now;
	struct {
		__be32 qp_sl_service, remote_qp;
		__be16 lid, remote_lid;
		__be32 time;
	} events[13];
};

struct cc_mad {
	struct umad_hdr hdr;
	__be64 key;
	union {
		struct switch_log switch_log;
		struct ca_log ca_log;
		struct {
			__u8 unused[32];
			union {
				struct umad_class_port_info class;
				struct key_info key_info;
				struct switch_setting sw;
				struct port_setting ports[BLOCK_PORTS];
				struct ca_setting ca;
				struct table_block table;
				__be32 word;
			};
		};
	};
};

static_assert(sizeof(struct cc_mad) == 256, "a MAD");

struct node {
	bool is_switch;
	struct umad_class_port_info class;
	struct key_info key;
	struct switch_setting sw;
	struct port_setting ports[SWITCH_PORTS];
	struct ca_setting ca;
	__be16 limit, table[TABLE_BLOCKS][BLOCK_ENTRIES];
};

static void node_init(struct node *node, bool is_switch)
{
	int i;

	*node = (struct node){
		.is_switch = is_switch,
		.class = {
			.base_ver = 1, .class_ver = CLASS_VERSION, .cap_mask = htobe16(1),
			.cap_mask2_resp_time = htobe32(18), .trap_lid = htobe16(77),
			.trap_hl_qp = htobe32(9 << 24 | 1), .trap_qkey = htobe32(0x80010000),
		},
		.key = { .lease = htobe16(600) },
		.sw = {
			.map = htobe32(0x1f), .victim[0] = 0x80, .victim[31] = 0x06,
			.credit[27] = 0x02, .threshold = 9 << 4, .packet_size = 17,
			.cs_threshold = 5 << 4, .cs_delay = htobe16(2 << 14 | 300),
			.marking_rate = htobe16(4000),
		},
		.ca = { .control = htobe16(1), .map = htobe16(0xffff) },
		.limit = htobe16(2),
		.table = { { 0, htobe16(1 << 14 | 5), htobe16(3 << 14 | 16383) } },
	};
	for (i = 0; i < SWITCH_PORTS; i++)
		node->ports[i] = (struct port_setting){ 0x80 | i % 16, i, htobe16(1000 + i) };
	for (i = 0; i < SLS; i++) {
		node->ca.sl[i].timer = htobe16(300 + i);
		node->ca.sl[i].increase = 20 + i;
		node->ca.sl[i].trigger = 40 + i;
		node->ca.sl[i].min = 60 + i;
	}
}

static int class_port_info(struct node *node, struct cc_mad *mad, bool set)
{
	size_t trap = offsetof(struct umad_class_port_info, trapgid);

	if (set)
		memcpy((char *)&node->class + trap, (char *)&mad->class + trap,
		       sizeof(node->class) - trap);
	mad->class = node->class;
	return 0;
}

static int key_info(struct node *node, struct cc_mad *mad, bool set)
{
	__be16 violations = node->key.violations;

	if (set) {
		node->key = mad->key_info;
		node->key.violations = mad->key_info.violations ? violations : 0;
	}
	mad->key_info = node->key;
	return 0;
}

static int congestion_log(const struct node *node, struct cc_mad *mad)
{
	if (node->is_switch)
		mad->switch_log = (struct switch_log){
			.type = 1, .count = htobe16(7), .now = htobe32(5000), .ports[27] = 0x02,
			.events[0] = { htobe16(11), htobe16(12), htobe32(3 << 28), htobe32(4000) },
		};
	else
		mad->ca_log = (struct ca_log){
			.type = 2, .count = htobe16(8), .sls = htobe16(0x20), .now = htobe32(6000),
			.events[0] = { htobe32(101 << 8 | 5 << 4 | 3), htobe32(102 << 8),
				       htobe16(13), htobe16(14), htobe32(5500) },
		};
	return 0;
}

static int switch_setting(struct switch_setting *now, struct cc_mad *mad, bool set)
{
	const struct switch_setting *new = &mad->sw;
	__u32 map = set ? be32toh(new->map) : 0;

	if (map & 0x01)
		memcpy(now->victim, new->victim, MASK_BYTES);
	if (map & 0x02)
		memcpy(now->credit, new->credit, MASK_BYTES);
	if (map & 0x04) {
		now->threshold = new->threshold;
		now->packet_size = new->packet_size;
	}
	if (map & 0x08) {
		now->cs_threshold = new->cs_threshold;
		now->cs_delay = new->cs_delay;
	}
	if (map & 0x10)
		now->marking_rate = new->marking_rate;
	mad->sw = *now;
	return 0;
}

static int port_settings(struct node *node, struct cc_mad *mad, bool set)
{
	__u32 block = be32toh(mad->hdr.attr_mod);

	if (block >= SWITCH_PORTS / BLOCK_PORTS)
		return UMAD_STATUS_INVALID_ATTR_VALUE;
	if (set)
		memcpy(&node->ports[block * BLOCK_PORTS], mad->ports, sizeof(mad->ports));
	memcpy(mad->ports, &node->ports[block * BLOCK_PORTS], sizeof(mad->ports));
	return 0;
}

static int ca_setting(struct ca_setting *now, struct cc_mad *mad, bool set)
{
	int sl;

	if (set) {
		now->control = mad->ca.control;
		for (sl = 0; sl < SLS; sl++) {
			if (be16toh(mad->ca.map) & 1 << sl)
				now->sl[sl] = mad->ca.sl[sl];
		}
	}
	mad->ca = *now;
	return 0;
}

static int table(struct node *node, struct cc_mad *mad, bool set)
{
	__u32 block = be32toh(mad->hdr.attr_mod);

	if (block >= TABLE_BLOCKS ||
	    (set && be16toh(mad->table.limit) >= TABLE_BLOCKS * BLOCK_ENTRIES))
		return UMAD_STATUS_INVALID_ATTR_VALUE;
	if (set) {
		node->limit = mad->table.limit;
		memcpy(node->table[block], mad->table.entries, sizeof(node->table[block]));
	}
	mad->table.limit = node->limit;
	memcpy(mad->table.entries, node->table[block], sizeof(node->table[block]));
	return 0;
}

static bool supports(const struct node *node, int attr, bool set)
{
	if (attr == ATTR_SWITCH || attr == ATTR_SWITCH_PORT)
		return node->is_switch;
	if (attr == ATTR_CA || attr == ATTR_TABLE)
		return !node->is_switch;
	return !set || attr == UMAD_ATTR_CLASS_PORT_INFO || attr == ATTR_KEY;
}

/* Turns the request into its answer. Returns the status, or NO_ANSWER. */
static int answer(struct node *node, struct cc_mad *mad)
{
	bool set = mad->hdr.method == UMAD_METHOD_SET;
	int attr = be16toh(mad->hdr.attr_id);

	if (node->key.key && mad->key != node->key.key && (set || node->key.protect)) {
		node->key.violations = htobe16(be16toh(node->key.violations) + 1);
		return NO_ANSWER;
	}
	if (!supports(node, attr, set))
		return UMAD_STATUS_ATTR_NOT_SUPPORTED;

	switch (attr) {
	case UMAD_ATTR_CLASS_PORT_INFO:
		return class_port_info(node, mad, set);
	case ATTR_INFO:
		mad->word = htobe32(node->is_switch ? 1 << 16 : TABLE_BLOCKS << 8);
		return 0;
	case ATTR_KEY:
		return key_info(node, mad, set);
	case ATTR_LOG:
		return congestion_log(node, mad);
	case ATTR_SWITCH:
		return switch_setting(&node->sw, mad, set);
	case ATTR_SWITCH_PORT:
		return port_settings(node, mad, set);
	case ATTR_CA:
		return ca_setting(&node->ca, mad, set);
	case ATTR_TABLE:
		return table(node, mad, set);
	case ATTR_TIMESTAMP:
		mad->word = htobe32(123456789);
		return 0;
	default:
		return UMAD_STATUS_ATTR_NOT_SUPPORTED;
	}
}

static void serve(int fd, int agent, int switch_gid_index)
{
	void *umad = umad_alloc(1, umad_size() + sizeof(struct cc_mad));
	struct node nodes[2];

	if (!umad)
		err(EXIT_FAILURE, "umad_alloc");
	node_init(&nodes[false], false);
	node_init(&nodes[true], true);
	for (;;) {
		struct ib_mad_addr *sender = umad_get_mad_addr(umad);
		struct cc_mad *mad = umad_get_mad(umad);
		int len = sizeof(*mad), status;

		if (umad_recv(fd, umad, &len, -1) < 0)
			err(EXIT_FAILURE, "umad_recv");
		if (umad_status(umad))
			continue;
		status = answer(&nodes[sender->gid_index == switch_gid_index], mad);
		if (status == NO_ANSWER)
			continue;
		mad->hdr.method = UMAD_METHOD_GET_RESP;
		mad->hdr.status = htobe16(status);
		sender->qkey = htobe32(UMAD_QKEY);
		if (umad_send(fd, agent, umad, sizeof(*mad), 0, 0) < 0)
			err(EXIT_FAILURE, "umad_send");
	}
}

int main(int argc, char **argv)
{
	long methods[16 / sizeof(long)] = { 1 << UMAD_METHOD_GET | 1 << UMAD_METHOD_SET };
	int fd, agent;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: cc_responder DEVICE SWITCH_GID_INDEX");
	fd = umad_open_port(argv[1], 1);
	if (fd < 0)
		errx(EXIT_FAILURE, "%s: %s", argv[1], strerror(-fd));
	agent = umad_register(fd, UMAD_CLASS_CONG_MGMT, CLASS_VERSION, 0, methods);
	if (agent < 0)
		errx(EXIT_FAILURE, "cannot register: %s", strerror(-agent));
	puts("ready");
	fflush(stdout);
	serve(fd, agent, atoi(argv[2]));
}
