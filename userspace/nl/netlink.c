// SPDX-License-Identifier: GPL-2.0-only
/* The socket: sending a request and sorting out what comes back. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <unistd.h>

#include "userspace/lib/array.h"
#include "lacking.h"
#include "netlink.h"

/* The largest message that the module sends. */
#define RECEIVE_SIZE	65536
/* What a socket can always send. */
#define SEND_SIZE	16384

/**
 * struct exchange - a request whose end has not come yet
 * @msg: the request
 * @reply: gets each answer
 * @context: for @reply
 * @error: gets the words of a refusal
 * @err: how it ended
 * @over: whether it has
 */
struct exchange {
	struct nl_msg *msg;
	reply_fn reply;
	void *context;
	struct steward_error *error;
	int err;
	bool over;
};

struct listener {
	reply_fn notified;
	void *context;
};

static struct nl_sock *sock;
static int family;
static struct listener listeners[U8_MAX + 1];

static __noreturn void die_without_module(void)
{
	if (!access("/sys/module/" IB_STEWARD_FAMILY_NAME, F_OK))
		die(STATUS_FAILED,
		    "the ib_steward module answers only in the initial network namespace; from here, read /sys/class/infiniband/*/steward");
	die(STATUS_FAILED,
	    "the ib_steward module is not loaded; load it with: modprobe ib_steward");
}

static void turn_on(int option)
{
	int on = 1;

	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, option, &on, sizeof(on));
}

static void connect_once(void)
{
	int err;

	if (sock)
		return;

	sock = allocated(nl_socket_alloc());
	err = genl_connect(sock);
	if (err)
		die(STATUS_FAILED, "cannot open a netlink socket: %s", nl_geterror(err));
	family = genl_ctrl_resolve(sock, IB_STEWARD_FAMILY_NAME);
	if (family < 0)
		die_without_module();

	turn_on(NETLINK_EXT_ACK);
	turn_on(NETLINK_CAP_ACK);
	/* The module sends again what did not fit, or says what was missed. */
	turn_on(NETLINK_NO_ENOBUFS);
	nl_socket_set_msg_buf_size(sock, RECEIVE_SIZE);
}

/* The family is filled in when it is sent, so that bad input is refused without the module. */
static struct nl_msg *message_new(u8 cmd, int flags)
{
	struct nl_msg *msg = allocated(nlmsg_alloc());

	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, flags, cmd, IB_STEWARD_FAMILY_VERSION);
	return msg;
}

struct nl_msg *request_new(u8 cmd)
{
	return message_new(cmd, 0);
}

struct nl_msg *request_new_dump(u8 cmd)
{
	return message_new(cmd, NLM_F_DUMP);
}

/* The generic header is as long as an attribute's, so the message can pass for a nest. */
static struct nlattr *as_nest(struct nlmsghdr *header)
{
	struct nlattr *nest = nlmsg_data(header);

	nest->nla_len = nlmsg_datalen(header);
	return nest;
}

static struct nlattr *extack_find(struct nlmsghdr *header, int attr)
{
	int skip = header->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);

	return header->nlmsg_flags & NLM_F_ACK_TLVS ? nlmsg_find_attr(header, skip, attr) : NULL;
}

/* Refusals that generic netlink makes before the module sees the request. */
static void explain(int err, const char *message, struct steward_error *error)
{
	if (!message && err == -EPERM)
		message = "permission denied: needs CAP_NET_ADMIN in the initial user namespace";
	/* The second is what a dump meets while the module is still on its way out. */
	else if (!message && (err == -ENOENT || err == -EPROTONOSUPPORT))
		message = "the ib_steward module was unloaded";
	steward_error_set(error, "%s", message ?: strerror(-err));
}

static void take_refusal(struct nlmsghdr *header, struct exchange *exchange)
{
	struct nlattr *words = extack_find(header, NLMSGERR_ATTR_MSG);
	struct nlattr *offset = extack_find(header, NLMSGERR_ATTR_OFFS);

	if (!words && exchange->err == -EOPNOTSUPP) {
		lacking_operation(exchange->msg, exchange->error);
	} else if (words && (!nla_strcmp(words, "Unknown attribute type") ||
			     !nla_strcmp(words, "Unsupported attribute"))) {
		lacking_attribute(exchange->msg, offset ? nla_get_u32(offset) : 0, exchange->error);
		/* The input is not at fault. */
		exchange->err = -EOPNOTSUPP;
	} else {
		explain(exchange->err, words ? nla_get_string(words) : NULL, exchange->error);
	}
}

static void handle(struct nlmsghdr *header, struct exchange *exchange)
{
	struct listener *listener;

	if (!header->nlmsg_seq && header->nlmsg_type == family) {
		listener = &listeners[genlmsg_hdr(header)->cmd];
		if (listener->notified)
			listener->notified(as_nest(header), listener->context);
	} else if (!exchange || header->nlmsg_seq != nlmsg_hdr(exchange->msg)->nlmsg_seq) {
		return;
	} else if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE) {
		exchange->err = min(*(int *)nlmsg_data(header), 0);
		exchange->over = true;
		if (exchange->err)
			take_refusal(header, exchange);
	} else if (exchange->reply) {
		exchange->reply(as_nest(header), exchange->context);
	}
}

static void receive(struct exchange *exchange)
{
	struct sockaddr_nl sender;
	struct nlmsghdr *header;
	unsigned char *buf;
	int len, left;

	len = nl_recv(sock, &sender, &buf, NULL);
	if (len <= 0)
		die(STATUS_FAILED, "cannot read from the module: %s", nl_geterror(len));

	left = len;
	for (header = (struct nlmsghdr *)buf; !sender.nl_pid && nlmsg_ok(header, left);
	     header = nlmsg_next(header, &left))
		handle(header, exchange);
	/* The answer to --show-key has a key. */
	wipe_and_free(buf, len);
}

static int send_request(struct nl_msg *msg)
{
	int fd = nl_socket_get_fd(sock), size = nlmsg_hdr(msg)->nlmsg_len;

	/* Without the privilege for this, the module would refuse the request too. */
	if (size > SEND_SIZE && setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof(size)))
		return -errno;

	nlmsg_hdr(msg)->nlmsg_type = family;
	return nl_send_auto(sock, msg) < 0 ? -errno : 0;
}

int request_try(struct nl_msg *msg, reply_fn reply, void *context, struct steward_error *error)
{
	struct exchange exchange = {
		.msg = msg, .reply = reply, .context = context, .error = error,
	};

	connect_once();
	exchange.err = send_request(msg);
	if (exchange.err)
		explain(exchange.err, NULL, error);
	while (!exchange.err && !exchange.over)
		receive(&exchange);

	/* It may hold keys. */
	memzero_explicit(nlmsg_data(nlmsg_hdr(msg)), nlmsg_datalen(nlmsg_hdr(msg)));
	nlmsg_free(msg);
	lacking_forget();
	return exchange.err;
}

enum exit_status status_of_errno(int err)
{
	err = abs(err);
	if (err == EINVAL || err == ERANGE || err == E2BIG)
		return STATUS_USAGE;
	return err ? STATUS_FAILED : STATUS_DONE;
}

void request_send(struct nl_msg *msg, reply_fn reply, void *context)
{
	struct steward_error error;
	int err = request_try(msg, reply, context, &error);

	if (err)
		die(status_of_errno(err), "%s", error.text);
}

void netlink_on_notification(u8 cmd, reply_fn notified, void *context)
{
	listeners[cmd] = (struct listener){ notified, context };
}

void netlink_wait(int timeout_ms)
{
	struct pollfd readable = { .fd = nl_socket_get_fd(sock), .events = POLLIN };

	if (poll(&readable, 1, timeout_ms) > 0)
		receive(NULL);
}
