/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stand-in for the module, put in the place of libnl's socket calls, for
 * answers that today's module never gives. Include it once.
 */
#ifndef TESTS_UNIT_STAND_IN_H
#define TESTS_UNIT_STAND_IN_H

#include <fcntl.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userspace/cc/state.h"
#include "userspace/cmd/commands.h"
#include "userspace/nl/netlink.h"

#define STAND_IN_FAMILY	77

/* Gets each request but the one for the ports, and returns its errno or 0. */
static int (*stand_in)(u8 cmd);
/* The words of that errno, and the offset of the attribute that it blames, if any. */
static const char *stand_in_words;
static u32 stand_in_offset;

static u8 answers[4096];
static size_t answers_len;
static u32 sequence;

static struct nl_msg *answer_new(int type, int flags)
{
	struct nl_msg *msg = nlmsg_alloc();

	nlmsg_put(msg, 0, sequence, type, 0, flags);
	return msg;
}

static struct nl_msg *reply_new(void)
{
	struct nl_msg *msg = answer_new(STAND_IN_FAMILY, 0);

	nlmsg_append(msg, &(struct genlmsghdr){}, GENL_HDRLEN, NLMSG_ALIGNTO);
	return msg;
}

static void reply_send(struct nl_msg *msg)
{
	struct nlmsghdr *header = nlmsg_hdr(msg);

	memcpy(answers + answers_len, header, header->nlmsg_len);
	answers_len += NLMSG_ALIGN(header->nlmsg_len);
	memzero_explicit(header, header->nlmsg_len);
	nlmsg_free(msg);
}

static int reply_port(void)
{
	struct nl_msg *msg = reply_new();
	size_t link;

	nla_put_string(msg, IB_STEWARD_A_PORT_DEVICE, "hca0");
	request_put_u32(msg, IB_STEWARD_A_PORT_PORT, 1);
	request_put_u32(msg, IB_STEWARD_A_PORT_KIND, IB_STEWARD_PORT_KIND_INFINIBAND);
	link = request_nest_start(msg, IB_STEWARD_A_PORT_LINK);
	request_put_u32(msg, IB_STEWARD_A_LINK_LID, 7);
	request_nest_end(msg, link);
	reply_send(msg);
	return 0;
}

int genl_connect(struct nl_sock *sock)
{
	return 0;
}

int genl_ctrl_resolve(struct nl_sock *sock, const char *name)
{
	return STAND_IN_FAMILY;
}

int nl_send_auto(struct nl_sock *sock, struct nl_msg *request)
{
	u8 cmd = genlmsg_hdr(nlmsg_hdr(request))->cmd;
	struct nlmsgerr end = {};
	struct nl_msg *msg;

	nlmsg_hdr(request)->nlmsg_seq = ++sequence;
	if (cmd != IB_STEWARD_CMD_EVIDENCE_GET)
		end.error = cmd == IB_STEWARD_CMD_PORT_GET ? reply_port() : stand_in(cmd);
	msg = answer_new(NLMSG_ERROR, NLM_F_ACK_TLVS);
	nlmsg_append(msg, &end, sizeof(end), NLMSG_ALIGNTO);
	if (end.error && stand_in_words)
		nla_put_string(msg, NLMSGERR_ATTR_MSG, stand_in_words);
	if (end.error && stand_in_offset)
		nla_put_u32(msg, NLMSGERR_ATTR_OFFS, stand_in_offset);
	reply_send(msg);
	return 0;
}

int nl_recv(struct nl_sock *sock, struct sockaddr_nl *sender, unsigned char **buf,
	    struct ucred **credentials)
{
	int len = answers_len;

	*sender = (struct sockaddr_nl){};
	*buf = memcpy(malloc(len), answers, len);
	answers_len = 0;
	return len;
}

/* Both streams of the last command. */
static char said[4096];
static bool output_is_full;

/* Runs @command in a child and returns its exit status. */
#define run_command(command, ...) run_words(&(command), (char *[]){ "", ##__VA_ARGS__, NULL })

static __maybe_unused int run_words(const struct command *command, char **words)
{
	FILE *output = tmpfile();
	int count = 0, status;

	while (words[count])
		count++;
	fflush(NULL);
	if (!fork()) {
		dup2(output_is_full ? open("/dev/full", O_WRONLY) : fileno(output), STDOUT_FILENO);
		dup2(fileno(output), STDERR_FILENO);
		options.on_error = command->on_error;
		exit(command_run(command, NULL, count, words));
	}
	wait(&status);
	rewind(output);
	said[fread(said, 1, sizeof(said) - 1, output)] = '\0';
	fclose(output);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int reply_job_id(void)
{
	struct nl_msg *msg = reply_new();

	request_put_u32(msg, IB_STEWARD_A_CC_JOB_ID, 1);
	reply_send(msg);
	return 0;
}

static int reply_job_end(u32 error)
{
	struct nl_msg *msg = reply_new();

	request_put_flag(msg, IB_STEWARD_A_JOB_FINISHED);
	request_put_u32(msg, IB_STEWARD_A_JOB_ERROR, error);
	reply_send(msg);
	return 0;
}

/* For the first target; @state may be NULL. */
static __maybe_unused void reply_cc_result(u32 failure, u32 sets, const struct cc_state *state)
{
	struct nl_msg *msg = reply_new();
	size_t nest = request_nest_start(msg, IB_STEWARD_A_JOB_CC_RESULT);

	request_put_u32(msg, IB_STEWARD_A_CC_RESULT_FAILURE, failure);
	request_put_u32(msg, IB_STEWARD_A_CC_RESULT_SETS, sets);
	nla_put_string(msg, IB_STEWARD_A_CC_RESULT_REASON, "its own words");
	if (state) {
		request_put_u32(msg, IB_STEWARD_A_CC_RESULT_CHECKED, cc_state_attributes(state));
		cc_state_put(msg, IB_STEWARD_A_CC_RESULT_STATE, state);
	}
	request_nest_end(msg, nest);
	reply_send(msg);
}

#endif
