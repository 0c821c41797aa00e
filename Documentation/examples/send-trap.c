// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends trap 129 from a port, and prints what became of it.
 *
 * cc send-trap.c $(pkg-config --cflags --libs libnl-genl-3.0) -o send-trap
 * ./send-trap mlx5_0 1
 */
#include <ib_steward.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static struct nl_sock *sock;
static int family;
static __u32 job_id;
static bool finished;
static int exit_status = EXIT_FAILURE;

static struct nlattr *in_message(struct nl_msg *msg, int type)
{
	return nlmsg_find_attr(nlmsg_hdr(msg), GENL_HDRLEN, type);
}

static struct nlattr *in_nest(struct nlattr *nest, int type)
{
	return nla_find(nla_data(nest), nla_len(nest), type);
}

static int got_job_id(struct nl_msg *msg, void *unused __attribute__((unused)))
{
	job_id = nla_get_u32(in_message(msg, IB_STEWARD_A_TRAP_JOB_ID));
	return NL_OK;
}

static int got_result_or_state(struct nl_msg *msg, void *unused __attribute__((unused)))
{
	struct nlattr *result = in_message(msg, IB_STEWARD_A_JOB_TRAP);
	struct nlattr *reason = in_message(msg, IB_STEWARD_A_JOB_REASON);

	if (result) {
		struct nlattr *details = in_nest(result, IB_STEWARD_A_TRAP_RESULT_DETAILS);
		__u32 outcome = nla_get_u32(in_nest(details, IB_STEWARD_A_TRAP_EVENT_OUTCOME));

		if (outcome != IB_STEWARD_TRAP_OUTCOME_FAILED)
			exit_status = EXIT_SUCCESS;
		puts(exit_status == EXIT_SUCCESS ? "sent" : "failed");
	}
	if (reason)
		fprintf(stderr, "%s\n", nla_get_string(reason));
	finished = in_message(msg, IB_STEWARD_A_JOB_FINISHED);
	return NL_OK;
}

static struct nl_msg *request(int cmd, int flags)
{
	struct nl_msg *msg = nlmsg_alloc();

	if (!msg)
		abort();
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, flags, cmd,
		    IB_STEWARD_FAMILY_VERSION);
	return msg;
}

static void ask(struct nl_msg *msg, nl_recvmsg_msg_cb_t answered)
{
	int err;

	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, answered, NULL);
	err = nl_send_auto(sock, msg);
	nlmsg_free(msg);
	if (err >= 0)
		err = nl_recvmsgs_default(sock);
	if (err < 0) {
		nl_perror(err, "ib_steward");
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	struct nlattr *notice;
	struct nl_msg *msg;

	if (argc != 3) {
		fputs("usage: send-trap DEVICE PORT\n", stderr);
		return 2;
	}

	sock = nl_socket_alloc();
	if (!sock || genl_connect(sock))
		abort();
	family = genl_ctrl_resolve(sock, IB_STEWARD_FAMILY_NAME);
	if (family < 0) {
		fputs("the ib_steward module is not loaded\n", stderr);
		return EXIT_FAILURE;
	}
	/* Both requests have an answer or an error, so an ack would only be in the way. */
	nl_socket_disable_auto_ack(sock);

	msg = request(IB_STEWARD_CMD_TRAP_SEND, 0);
	nla_put_string(msg, IB_STEWARD_A_TRAP_DEVICE, argv[1]);
	nla_put_u32(msg, IB_STEWARD_A_TRAP_PORT, atoi(argv[2]));
	notice = nla_nest_start(msg, IB_STEWARD_A_TRAP_NOTICE | NLA_F_NESTED);
	nla_put_u32(msg, IB_STEWARD_A_NOTICE_TRAP, 129);
	nla_nest_end(msg, notice);
	ask(msg, got_job_id);

	while (!finished) {
		usleep(100000);
		msg = request(IB_STEWARD_CMD_JOB_GET, NLM_F_DUMP);
		nla_put_u32(msg, IB_STEWARD_A_JOB_ID, job_id);
		ask(msg, got_result_or_state);
	}
	return exit_status;
}
