// SPDX-License-Identifier: GPL-2.0-only
/*
 * Netlink requests that are malformed, or come from those who may not make them.
 *
 * vm-kernels: 6.1 6.12 debug
 */
#include <kselftest_harness.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>

#include "kernel/schema/cc.h"
#include "kernel/mad/inform.h"
#include "kernel/schema/watch.h"
#include "lib/client.h"

#define NOBODY 65534

enum access { NOTIFICATION, ANYONE_DUMP, ADMIN_DUMP, ADMIN_DO };

/* Written apart from the module's table, which it is to check. */
static const enum access operations[IB_STEWARD_CMD_MAX + 1] = {
	[IB_STEWARD_CMD_PORT_GET] = ANYONE_DUMP,
	[IB_STEWARD_CMD_TRAP_GET] = ANYONE_DUMP,
	[IB_STEWARD_CMD_WATCH_GET] = ANYONE_DUMP,
	[IB_STEWARD_CMD_INFORM_STATS_GET] = ANYONE_DUMP,
	[IB_STEWARD_CMD_HOLD_GET] = ANYONE_DUMP,
	[IB_STEWARD_CMD_JOB_GET] = ADMIN_DUMP,
	[IB_STEWARD_CMD_EVENT_GET] = ADMIN_DUMP,
	[IB_STEWARD_CMD_INFORM_GET] = ADMIN_DUMP,
	[IB_STEWARD_CMD_JOB_CANCEL] = ADMIN_DO,
	[IB_STEWARD_CMD_NODE_GET] = ADMIN_DO,
	[IB_STEWARD_CMD_SA_GET] = ADMIN_DO,
	[IB_STEWARD_CMD_TRAP_SEND] = ADMIN_DO,
	[IB_STEWARD_CMD_WATCH_SET] = ADMIN_DO,
	[IB_STEWARD_CMD_WATCH_CLEAR] = ADMIN_DO,
	[IB_STEWARD_CMD_WATCH_LEAVE_OUT] = ADMIN_DO,
	[IB_STEWARD_CMD_EVENT_FOLLOW] = ADMIN_DO,
	[IB_STEWARD_CMD_INFORM_NEW] = ADMIN_DO,
	[IB_STEWARD_CMD_INFORM_DEL] = ADMIN_DO,
	[IB_STEWARD_CMD_CC_GET] = ADMIN_DO,
	[IB_STEWARD_CMD_CC_SET] = ADMIN_DO,
	[IB_STEWARD_CMD_HOLD_SET] = ADMIN_DO,
	[IB_STEWARD_CMD_HOLD_DEL] = ADMIN_DO,
	[IB_STEWARD_CMD_LINK_RECORD_GET] = ADMIN_DO,
	[IB_STEWARD_CMD_PORT_RECORD_GET] = ADMIN_DO,
	[IB_STEWARD_CMD_PERF_GET] = ADMIN_DO,
	[IB_STEWARD_CMD_EVIDENCE_GET] = ANYONE_DUMP,
	[IB_STEWARD_CMD_EVIDENCE_SET] = ADMIN_DO,
};

static void expect_no_privilege(struct __test_metadata *_metadata)
{
	struct nl_sock *sock = client_open();

	for (int cmd = 1; cmd <= IB_STEWARD_CMD_MAX; cmd++) {
		enum access access = operations[cmd];
		int dumped = client_ask(sock, request_new_dump(cmd));
		int done = client_ask(sock, client_request(cmd));

		/* 6.1 checks the permission before it finds that a dump cannot be done. */
		EXPECT_TRUE(done == -EPERM || (access != ADMIN_DO && done == -EOPNOTSUPP))
			TH_LOG("command %d", cmd);
		EXPECT_EQ(access == ANYONE_DUMP, !dumped)
			TH_LOG("command %d", cmd);
		EXPECT_TRUE(access != ADMIN_DUMP || dumped == -EPERM)
			TH_LOG("command %d", cmd);
	}
}

TEST(an_ordinary_user_may_only_look)
{
	ASSERT_EQ(0, setuid(NOBODY));
	expect_no_privilege(_metadata);
}

TEST(uid_0_without_the_capability_may_only_look)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	ASSERT_EQ(0, syscall(SYS_capget, &header, data));
	data[0].effective &= ~CAP_TO_MASK(CAP_NET_ADMIN);
	ASSERT_EQ(0, syscall(SYS_capset, &header, data));
	expect_no_privilege(_metadata);
}

TEST(root_of_a_user_namespace_may_only_look)
{
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	expect_no_privilege(_metadata);
}

TEST(sa_questions_that_make_no_sense_are_refused)
{
	struct nl_sock *sock = client_open();
	struct nl_msg *msg;

	msg = client_request(IB_STEWARD_CMD_SA_GET);
	request_put_u32(msg, IB_STEWARD_A_SA_LID, 7);
	EXPECT_EQ(-EINVAL, client_ask(sock, msg));
	EXPECT_STREQ("the SA's ClassPortInfo takes no lid or guid", answer.text);

	msg = client_request(IB_STEWARD_CMD_NODE_GET);
	request_put_u32(msg, IB_STEWARD_A_SA_LID, 0x10007);
	EXPECT_EQ(-ERANGE, client_ask(sock, msg));
	EXPECT_STREQ("lid 65543 is too large: the limit is 49151", answer.text);
}

/* Without NETLINK_CAP_ACK, a refusal shows the kernel's copy of the request. */
TEST(a_key_is_wiped_from_its_request)
{
	struct nl_msg *msg = client_request(IB_STEWARD_CMD_CC_GET);
	int fd = nl_socket_get_fd(client_open()), off = 0;
	const u64 key = 0x1122334455667788;
	struct nlmsgerr *refusal;
	struct nlattr *echo;
	u32 buf[256];

	ASSERT_EQ(0, setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &off, sizeof(off)));
	request_put(msg, IB_STEWARD_A_CC_CC_KEY, &key, sizeof(key));
	nlmsg_hdr(msg)->nlmsg_type = family;
	nlmsg_hdr(msg)->nlmsg_flags |= NLM_F_REQUEST;
	ASSERT_GT(send(fd, nlmsg_hdr(msg), nlmsg_hdr(msg)->nlmsg_len, 0), 0);
	ASSERT_GT(recv(fd, buf, sizeof(buf), 0), 0);

	refusal = nlmsg_data((struct nlmsghdr *)buf);
	ASSERT_EQ(-EINVAL, refusal->error);
	echo = nlmsg_find_attr(&refusal->msg, GENL_HDRLEN, IB_STEWARD_A_CC_CC_KEY);
	ASSERT_NE(NULL, echo);
	EXPECT_EQ(0, nla_get_u64(echo));
}

static u32 below(u32 limit)
{
	return random() % limit;
}

/* Mostly small, since small values get past the first checks. */
static u64 some_value(unsigned int bits)
{
	u64 value = below(4) ? below(8) : (u64)random() << 33 ^ random();

	return below(16) ? value & steward_bits_max(bits) : value;
}

static void put_some_fields(struct nl_msg *msg, const struct steward_schema *schema,
			    unsigned int count)
{
	u8 bytes[STEWARD_RECORD_BYTES];

	while (count--) {
		unsigned int id = below(schema->ids);
		const struct steward_field *field = steward_schema_field(schema, id);

		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = random();
		if (!field)
			continue;
		if (steward_field_is_wide(field))
			request_put(msg, id, bytes, field->bits / BITS_PER_BYTE);
		else if (field->bits > 32)
			request_put_u64(msg, id, some_value(field->bits));
		else
			request_put_u32(msg, id, some_value(field->bits));
	}
}

/* A nest with up to two fields by chance, after field @id if that is not 0. */
static void put_nest(struct nl_msg *msg, int attr, const struct steward_schema *schema, int id,
		     u32 value)
{
	size_t mark = request_nest_start(msg, attr);

	if (id)
		request_put_u32(msg, id, value);
	if (schema)
		put_some_fields(msg, schema, below(3));
	request_nest_end(msg, mark);
}

static void put_cc_state(struct nl_msg *msg, int attr)
{
	size_t state = request_nest_start(msg, attr), table;
	u8 entries[600] = { 0, 1, 0, 2 };
	int nest;

	for (int count = below(3) + 1; count--;) {
		nest = below(IB_STEWARD_A_CC_STATE_MAX) + 1;
		if (nest == IB_STEWARD_A_CC_STATE_TABLE) {
			table = request_nest_start(msg, nest);
			request_put(msg, IB_STEWARD_A_CC_TABLE_ENTRIES, entries,
				    below(sizeof(entries)));
			put_some_fields(msg, steward_cc_nest_schema(nest), below(3));
			request_nest_end(msg, table);
		} else {
			put_nest(msg, nest, steward_cc_nest_schema(nest), below(2), below(20));
		}
	}
	request_nest_end(msg, state);
}

static void put_inform(struct nl_msg *msg)
{
	u32 sources[6] = { below(4), below(4), below(12), random(), random(), random() };

	request_put_u32(msg, IB_STEWARD_A_INFORM_KIND, below(6));
	put_nest(msg, IB_STEWARD_A_INFORM_FILTER, &steward_filter_schema, 0, 0);
	if (!below(3))
		request_put_u64(msg, IB_STEWARD_A_INFORM_GUID, some_value(64));
	if (!below(3))
		request_put(msg, IB_STEWARD_A_INFORM_SOURCES, sources, 12 * below(3));
}

static void put_perf_target(struct nl_msg *msg)
{
	size_t mark = request_nest_start(msg, IB_STEWARD_A_PERF_TARGET);

	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_LID, below(12));
	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_TYPE, below(4));
	request_put_u32(msg, IB_STEWARD_A_PERF_TARGET_VENDOR_ID, below(2) * 0x2c9);
	for (int count = below(5); count--;)
		put_nest(msg, IB_STEWARD_A_PERF_TARGET_PORT, NULL, IB_STEWARD_A_PERF_PORT_PORT,
			 some_value(8));
	request_nest_end(msg, mark);
}

/* A request that is right, or nearly. */
static struct nl_msg *plausible(int cmd)
{
	static const u32 traps[] = { 64, 128, 129, 131, 144, 145, 256, 257, 259, 2048 };
	struct nl_msg *msg;

	if (operations[cmd] != ADMIN_DO || cmd == IB_STEWARD_CMD_JOB_CANCEL) {
		msg = operations[cmd] == ADMIN_DO ? request_new(cmd) : request_new_dump(cmd);
		if (below(2))
			request_put_u32(msg, below(8), some_value(32));
		return msg;
	}

	msg = client_request(cmd);
	switch (cmd) {
	case IB_STEWARD_CMD_TRAP_SEND:
		put_nest(msg, IB_STEWARD_A_TRAP_NOTICE, &steward_notice_schema,
			 IB_STEWARD_A_NOTICE_TRAP, traps[below(ARRAY_SIZE(traps))]);
		if (below(2))
			request_put_flag(msg, IB_STEWARD_A_TRAP_FORCE);
		break;
	case IB_STEWARD_CMD_WATCH_SET:
		put_nest(msg, IB_STEWARD_A_WATCH_SETTINGS, &steward_watch_settings_schema, 0, 0);
		break;
	case IB_STEWARD_CMD_EVENT_FOLLOW:
		request_put_u64(msg, IB_STEWARD_A_EVENT_NEXT, some_value(64));
		put_nest(msg, IB_STEWARD_A_EVENT_FILTER, &steward_filter_schema, 0, 0);
		break;
	case IB_STEWARD_CMD_INFORM_NEW:
	case IB_STEWARD_CMD_INFORM_DEL:
		put_inform(msg);
		break;
	case IB_STEWARD_CMD_CC_SET:
		put_cc_state(msg, IB_STEWARD_A_CC_STATE);
		request_put_u32(msg, IB_STEWARD_A_CC_MODE, below(3));
		fallthrough;
	case IB_STEWARD_CMD_CC_GET:
		for (int count = below(3) + 1; count--;)
			put_nest(msg, IB_STEWARD_A_CC_TARGET, NULL, IB_STEWARD_A_CC_TARGET_LID,
				 below(12));
		if (below(2))
			request_put_u32(msg, below(IB_STEWARD_A_CC_MAX + 1), some_value(32));
		break;
	case IB_STEWARD_CMD_PERF_GET:
		if (below(3))
			request_put_u32(msg, IB_STEWARD_A_PERF_COUNTERS, some_value(16));
		else
			request_put_flag(msg, IB_STEWARD_A_PERF_PHY);
		for (int count = below(2) + 1; count--;)
			put_perf_target(msg);
		break;
	case IB_STEWARD_CMD_HOLD_SET:
		put_cc_state(msg, IB_STEWARD_A_HOLD_STATE);
		break;
	}
	return msg;
}

static void damage(struct nl_msg *msg)
{
	struct nlmsghdr *header = nlmsg_hdr(msg);
	int len = nlmsg_datalen(header) - GENL_HDRLEN;
	u8 *attrs = (u8 *)nlmsg_data(header) + GENL_HDRLEN;

	if (!len)
		return;
	if (!below(4)) {
		header->nlmsg_len -= below(len);
		return;
	}
	for (int count = below(3) + 1; count--;)
		attrs[below(len)] ^= below(2) ? BIT(below(8)) : below(256);
}

/* The runner fails the suite on any kernel warning, and on the debug kernel on any leak. */
static void send_damaged(struct __test_metadata *_metadata, unsigned int seed, unsigned int *taken)
{
	unsigned int refused = 0;
	struct nl_sock *sock = NULL;
	struct nl_msg *msg;
	int cmd;

	srandom(seed);
	for (int round = 0; round < 2000; round++) {
		/* Closing the socket cancels the jobs that it started. */
		if (round % 100 == 0) {
			usleep(100000);
			nl_socket_free(sock);
			sock = client_open();
		}

		do
			cmd = below(IB_STEWARD_CMD_MAX) + 1;
		while (operations[cmd] == NOTIFICATION);
		msg = plausible(cmd);
		if (below(2))
			damage(msg);

		if (!client_ask(sock, msg)) {
			taken[cmd]++;
		} else {
			refused++;
			EXPECT_STRNE("", answer.text)
				TH_LOG("round %d, command %d: a bare %d", round, cmd, answer.err);
		}
	}

	/* The checks were reached, and the module still works. */
	EXPECT_GT(refused, 500);
	EXPECT_EQ(0, client_ask(sock, request_new_dump(IB_STEWARD_CMD_PORT_GET)));
	EXPECT_EQ(4, answer.messages);
	nl_socket_free(sock);
}

FIXTURE(damaged) {};
FIXTURE_SETUP(damaged) {}
FIXTURE_TEARDOWN(damaged) {}

/* A fixture only for its time limit, which the soak needs. */
TEST_F_TIMEOUT(damaged, every_refusal_has_words, 36000)
{
	const char *soak = getenv("SOAK");
	unsigned int seeds = soak && !strcmp(soak, "1") ? 100 : 1;
	unsigned int taken[IB_STEWARD_CMD_MAX + 1] = {};

	for (unsigned int seed = 1; seed <= seeds; seed++)
		send_damaged(_metadata, seed, taken);

	/* So was what lies behind them. */
	EXPECT_GT(taken[IB_STEWARD_CMD_TRAP_SEND], 0);
	EXPECT_GT(taken[IB_STEWARD_CMD_CC_SET], 0);
	EXPECT_GT(taken[IB_STEWARD_CMD_INFORM_NEW], 0);
	EXPECT_GT(taken[IB_STEWARD_CMD_HOLD_SET], 0);
	EXPECT_GT(taken[IB_STEWARD_CMD_PERF_GET], 0);
}

int main(int argc, char **argv)
{
	if (system("modprobe ib_softfab preset=1 && modprobe ib_steward"))
		return KSFT_FAIL;

	/* Nobody answers there, but the port has a subnet manager to send to. */
	fabric("set locals sm_lid=7");
	return test_harness_run(argc, argv);
}
