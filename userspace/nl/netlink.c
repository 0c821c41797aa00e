// SPDX-License-Identifier: GPL-2.0-only
/* Building a request, sending it, and sorting out and reading what comes back. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "userspace/lib/array.h"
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
static struct timespec opened;
static struct listener listeners[U8_MAX + 1];

static __noreturn void die_without_module(void)
{
	if (!access("/sys/module/" IB_STEWARD_FAMILY_NAME, F_OK))
		die(STATUS_FAILED,
		    "the ib_steward module answers only in the initial network namespace; run this on the host, or in a pod with hostNetwork: true");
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

	if (options.offline)
		exit(STATUS_DONE);

	clock_gettime(CLOCK_MONOTONIC, &opened);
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

/* libnl grows a message with realloc(), which would leave its keys behind. */
static void make_room(struct nl_msg *msg, size_t len)
{
	size_t used = nlmsg_hdr(msg)->nlmsg_len, needed = used + NLA_HDRLEN + NLA_ALIGN(len);
	void *copy;

	if (needed <= nlmsg_get_max_size(msg))
		return;
	copy = memcpy(allocated(malloc(used)), nlmsg_hdr(msg), used);
	memzero_explicit(nlmsg_hdr(msg), used);
	if (nlmsg_expand(msg, 2 * needed))
		allocated(NULL);
	memcpy(nlmsg_hdr(msg), copy, used);
	wipe_and_free(copy, used);
}

static void check_attr_len(size_t len)
{
	if (len > U16_MAX)
		die(STATUS_USAGE, "a part of the request is larger than netlink's limit of 64 KiB");
}

void request_put(struct nl_msg *msg, int attr, const void *payload, size_t len)
{
	check_attr_len(NLA_HDRLEN + len);
	make_room(msg, len);
	nla_put(msg, attr, len, payload);
}

void request_put_flag(struct nl_msg *msg, int attr)
{
	request_put(msg, attr, NULL, 0);
}

void request_put_u32(struct nl_msg *msg, int attr, u32 value)
{
	request_put(msg, attr, &value, sizeof(value));
}

void request_put_u64(struct nl_msg *msg, int attr, u64 value)
{
	request_put(msg, attr, &value, sizeof(value));
}

/* An offset, since the message moves as it grows. libnl's own nests also vanish if empty. */
size_t request_nest_start(struct nl_msg *msg, int attr)
{
	size_t mark = nlmsg_hdr(msg)->nlmsg_len;

	request_put_flag(msg, attr | NLA_F_NESTED);
	return mark;
}

void request_nest_end(struct nl_msg *msg, size_t mark)
{
	struct nlattr *nest = (struct nlattr *)((u8 *)nlmsg_hdr(msg) + mark);
	size_t len = nlmsg_hdr(msg)->nlmsg_len - mark;

	check_attr_len(len);
	nest->nla_len = len;
}

void request_put_fields(struct nl_msg *msg, const struct steward_record *record)
{
	unsigned int id;

	steward_record_for_each(record, id) {
		const struct steward_field *field = &record->schema->fields[id];
		u64 value = steward_record_get(record, id);

		if (steward_field_is_wide(field))
			request_put(msg, id, steward_record_bytes(record, id), value);
		else if (field->bits > 32)
			request_put_u64(msg, id, value);
		else
			request_put_u32(msg, id, value);
	}
}

void request_put_record(struct nl_msg *msg, int attr, const struct steward_record *record)
{
	size_t mark = request_nest_start(msg, attr);

	request_put_fields(msg, record);
	request_nest_end(msg, mark);
}

void request_put_patience(struct nl_msg *msg, int timeout_attr, int retries_attr)
{
	if (options.timeout_ms)
		request_put_u32(msg, timeout_attr, options.timeout_ms);
	if (options.retries >= 0)
		request_put_u32(msg, retries_attr, options.retries);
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

/*
 * The tool sends only well-formed attributes, so EINVAL that points at one means
 * that the module does not know it. Older kernels point at nothing when they end
 * a dump, but the tool has made every other check of a dump's request itself.
 */
static bool is_unknown_attribute(const struct exchange *exchange, const struct nlattr *offset)
{
	return exchange->err == -EINVAL &&
	       (offset || nlmsg_hdr(exchange->msg)->nlmsg_flags & NLM_F_DUMP);
}

static void take_refusal(struct nlmsghdr *header, struct exchange *exchange)
{
	struct nlattr *words = extack_find(header, NLMSGERR_ATTR_MSG);
	struct nlattr *offset = extack_find(header, NLMSGERR_ATTR_OFFS);

	if ((!words && exchange->err == -EOPNOTSUPP) || is_unknown_attribute(exchange, offset)) {
		steward_error_set(exchange->error,
				  "the loaded module is older than this tool; reload it with: modprobe -r ib_steward && systemctl start ibsteward");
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

u32 netlink_age_ms(void)
{
	struct timespec now;
	s64 ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	ms = (now.tv_sec - opened.tv_sec) * 1000LL + (now.tv_nsec - opened.tv_nsec) / 1000000;
	return min_t(s64, ms + 1, U32_MAX);
}

void netlink_wait(int timeout_ms)
{
	struct pollfd readable = { .fd = nl_socket_get_fd(sock), .events = POLLIN };

	if (poll(&readable, 1, timeout_ms) > 0)
		receive(NULL);
}

struct nlattr *attr_find(struct nlattr *nest, int attr)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), attr) : NULL;
}

u32 attr_u32(struct nlattr *nest, int attr)
{
	struct nlattr *found = attr_find(nest, attr);

	return found ? nla_get_u32(found) : 0;
}

u64 attr_u64(struct nlattr *nest, int attr)
{
	return nla_get_u64(attr_find(nest, attr));
}

const char *attr_string(struct nlattr *nest, int attr)
{
	struct nlattr *found = attr_find(nest, attr);

	return found ? nla_get_string(found) : NULL;
}

void attr_record(struct nlattr *nest, const struct steward_schema *schema,
		 struct steward_record *record)
{
	struct steward_error error;
	struct nlattr *attr;
	int left;

	steward_record_init(record, schema);
	if (!nest)
		return;

	nla_for_each_nested(attr, nest, left) {
		if (steward_schema_field(schema, nla_type(attr)) &&
		    steward_record_load(record, nla_type(attr), nla_data(attr), nla_len(attr),
					&error))
			die(STATUS_FAILED, "cannot read the module's answer: %s", error.text);
	}
}
