// SPDX-License-Identifier: GPL-2.0-only
/* Jobs: whose they are, how many there may be, and that no result is lost. */
#include <kselftest_harness.h>
#include <poll.h>

#include "lib/client.h"

static void put_target(struct nl_msg *msg, u32 lid)
{
	size_t mark = request_nest_start(msg, IB_STEWARD_A_CC_TARGET);

	request_put_u32(msg, IB_STEWARD_A_CC_TARGET_LID, lid);
	request_put_u32(msg, IB_STEWARD_A_CC_TARGET_TYPE, IB_STEWARD_NODE_TYPE_HCA);
	request_nest_end(msg, mark);
}

/* Reads the table of the node h1, @targets times over. Returns the job's id or an error. */
static int start(struct nl_sock *sock, unsigned int targets)
{
	struct nl_msg *msg = client_request(IB_STEWARD_CMD_CC_GET);
	u32 lid = fabric("get h1 lid");

	request_put_u32(msg, IB_STEWARD_A_CC_ATTRIBUTES, BIT(IB_STEWARD_CC_ATTRIBUTE_TABLE));
	request_put_u32(msg, IB_STEWARD_A_CC_RETRIES, 100);
	while (targets--)
		put_target(msg, lid);
	return client_ask(sock, msg) ?: (int)attr_u32(answer.last, IB_STEWARD_A_CC_JOB_ID);
}

static int ask_about(struct nl_sock *sock, struct nl_msg *msg, u32 id)
{
	request_put_u32(msg, IB_STEWARD_A_JOB_ID, id);
	return client_ask(sock, msg);
}

static int fetch(struct nl_sock *sock, u32 id)
{
	return ask_about(sock, request_new_dump(IB_STEWARD_CMD_JOB_GET), id);
}

static bool finished(void)
{
	return attr_find(answer.last, IB_STEWARD_A_JOB_FINISHED);
}

/* Returns the number of messages that held a result. */
static unsigned int fetch_all(struct nl_sock *sock, u32 id)
{
	unsigned int results = 0;

	while (!fetch(sock, id)) {
		results += answer.messages - 1;
		if (finished())
			break;
		usleep(20000);
	}
	return results;
}

static void set_table(unsigned int entries)
{
	char *command;

	if (asprintf(&command,
		     "ibsteward -C sfab1 cc set %ld table $(seq -s , 0 %u | sed 's/[0-9]*/0:&/g') >/dev/null",
		     fabric("get h1 lid"), entries - 1) < 0 || system(command))
		abort();
	free(command);
}

TEST(a_job_is_its_socket_s_alone_and_goes_once_fetched)
{
	struct nl_sock *owner = client_open(), *other = client_open();
	int id = start(owner, 3);

	ASSERT_GT(id, 0);
	EXPECT_EQ(-ENOENT, fetch(other, id));
	EXPECT_STREQ("this socket has no such job", answer.text);
	EXPECT_EQ(-ENOENT, ask_about(other, request_new(IB_STEWARD_CMD_JOB_CANCEL), id));

	EXPECT_EQ(3, fetch_all(owner, id));
	EXPECT_EQ(0, attr_u32(answer.last, IB_STEWARD_A_JOB_ERROR));
	EXPECT_EQ(-ENOENT, fetch(owner, id));
}

TEST(a_job_wakes_its_client_before_it_pauses)
{
	struct nl_sock *sock = client_open();
	struct pollfd prompt = { .fd = nl_socket_get_fd(sock), .events = POLLIN };
	struct nl_msg *msg = request_new_dump(IB_STEWARD_CMD_JOB_GET);
	int id;

	/* So many of these are more than a job keeps, so it cannot finish by itself. */
	set_table(256);
	fabric("set h1 delay_us=1000");
	id = start(sock, 4000);
	ASSERT_GT(id, 0);
	request_put_flag(msg, IB_STEWARD_A_JOB_NOTIFY);
	ASSERT_EQ(0, ask_about(sock, msg, id));
	EXPECT_EQ(1, poll(&prompt, 1, 60000));
	nl_socket_free(sock);
	fabric("heal");
}

TEST(a_cancelled_job_says_so)
{
	struct nl_sock *sock = client_open();
	int id;

	fabric("set h1 dead=1");
	id = start(sock, 1000);
	ASSERT_GT(id, 0);
	EXPECT_EQ(0, ask_about(sock, request_new(IB_STEWARD_CMD_JOB_CANCEL), id));
	EXPECT_LT(fetch_all(sock, id), 1000);
	EXPECT_EQ(ECANCELED, attr_u32(answer.last, IB_STEWARD_A_JOB_ERROR));
	fabric("heal");
}

TEST(the_limit_is_named_and_closing_the_socket_ends_its_jobs)
{
	struct nl_sock *hog = client_open(), *sock = client_open();
	long sent;

	fabric("set h1 dead=1");
	for (int i = 0; i < IB_STEWARD_MAX_JOBS; i++)
		ASSERT_GT(start(hog, 1), 0);
	EXPECT_EQ(-EBUSY, start(sock, 1));
	EXPECT_STREQ("too many jobs at once: the limit is 128", answer.text);

	nl_socket_free(hog);
	sleep(1);
	sent = fabric("get sfab1 tx.cc");
	sleep(5);
	EXPECT_EQ(sent, fabric("get sfab1 tx.cc"));

	fabric("heal");
	EXPECT_EQ(1, fetch_all(sock, start(sock, 1)));
}

/* Only a fixture's test can have more than 30 s, which the debug kernel needs. */
FIXTURE(slow) {};
FIXTURE_SETUP(slow) {}
FIXTURE_TEARDOWN(slow) {}

TEST_F_TIMEOUT(slow, a_job_waits_for_a_slow_client_and_loses_nothing, 600)
{
	const unsigned int targets = 8000;
	struct nl_sock *sock = client_open();
	long sent;
	int id;

	set_table(256);
	id = start(sock, targets);
	ASSERT_GT(id, 0);
	do {
		sent = fabric("get sfab1 tx.cc");
		sleep(1);
	} while (sent != fabric("get sfab1 tx.cc"));

	EXPECT_EQ(targets, fetch_all(sock, id));
	EXPECT_GT(fabric("get sfab1 tx.cc"), sent);
}

TEST(the_largest_table_comes_back_whole)
{
	char *command;

	fabric("set h1 cct_blocks=255");
	set_table(IB_STEWARD_MAX_CC_TABLE);
	ASSERT_GT(asprintf(&command,
			   "ibsteward -C sfab1 -j cc get %ld table | grep -q '\"0:16318\",\"0:16319\"'",
			   fabric("get h1 lid")), 0);
	EXPECT_EQ(0, system(command));
	free(command);
}

static unsigned int table_entries, port_records;

static void count_contents(void)
{
	struct nlattr *result = attr_find(answer.last, IB_STEWARD_A_JOB_CC_RESULT);
	struct nlattr *records = attr_find(answer.last, IB_STEWARD_A_JOB_RECORDS);
	struct nlattr *attr;
	int left;

	if (result) {
		attr = attr_find(result, IB_STEWARD_A_CC_RESULT_STATE);
		attr = attr_find(attr, IB_STEWARD_A_CC_STATE_TABLE);
		attr = attr_find(attr, IB_STEWARD_A_CC_TABLE_ENTRIES);
		table_entries += attr ? nla_len(attr) / sizeof(u16) : 0;
	}
	if (records) {
		nla_for_each_nested(attr, records, left)
			port_records++;
	}
}

static struct nl_sock *open_short_of_memory(void)
{
	/* The first socket looks the family up, with libnl's large buffer. */
	nl_socket_free(client_open());
	short_of_memory = true;
	on_message = count_contents;
	return client_open();
}

/* Results that are all waiting fill each buffer, and so show how large it is. */
static void fetch_when_done(struct nl_sock *sock, u32 id)
{
	sleep(3);
	fetch_all(sock, id);
}

TEST(short_of_memory_a_dump_asks_for_no_more_than_twice_a_result)
{
	const unsigned int targets = 10, entries = 2560;
	struct nl_sock *sock = open_short_of_memory();

	fabric("set h1 cct_blocks=255");
	set_table(entries);
	fetch_when_done(sock, start(sock, targets));
	EXPECT_EQ(targets * entries, table_entries);
	EXPECT_GT(largest_datagram, getpagesize());
	EXPECT_LE(largest_datagram, 2 * entries * sizeof(u16));
}

TEST(short_of_memory_the_largest_table_still_comes_back)
{
	struct nl_sock *sock = open_short_of_memory();

	fabric("set h1 cct_blocks=255");
	set_table(IB_STEWARD_MAX_CC_TABLE);
	fetch_when_done(sock, start(sock, 1));
	EXPECT_EQ(IB_STEWARD_MAX_CC_TABLE, table_entries);
}

TEST_F_TIMEOUT(slow, short_of_memory_the_sa_s_port_table_fits_in_pages, 600)
{
	struct nl_sock *sock = open_short_of_memory();
	unsigned int listed = 0;
	FILE *theirs;

	/* With an LMC, the record of an HCA has every attribute. */
	theirs = popen("modprobe ib_umad; export OSM_CACHE_DIR=/tmp OSM_TMP_DIR=/tmp\n"
		       "opensm -l 1 -d2 -f /tmp/sm.log >/dev/null & sm=$!\n"
		       "until grep -qs 'SUBNET UP' /tmp/sm.log; do sleep 1; done\n"
		       "saquery PIR 2>&1 | grep -c 'PortInfoRecord dump'\n"
		       "echo $sm >/tmp/sm.pid", "r");
	ASSERT_EQ(1, fscanf(theirs, "%u", &listed));
	pclose(theirs);

	EXPECT_EQ(0, client_ask(sock, client_request(IB_STEWARD_CMD_PORT_RECORD_GET)));
	fetch_when_done(sock, attr_u32(answer.last, IB_STEWARD_A_SA_JOB_ID));
	EXPECT_GT(listed, 100);
	EXPECT_EQ(listed, port_records);
	EXPECT_LE(largest_datagram, getpagesize());
	EXPECT_EQ(0, system("sm=$(cat /tmp/sm.pid); kill $sm\n"
			    "while [ -e /proc/$sm/fd/0 ]; do sleep 1; done"));
}

int main(int argc, char **argv)
{
	if (system("modprobe ib_softfab preset=1 hcas=128 && modprobe ib_steward"))
		return KSFT_FAIL;
	return test_harness_run(argc, argv);
}
