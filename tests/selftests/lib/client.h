/* SPDX-License-Identifier: GPL-2.0-only */
/* A netlink client that, unlike the tool, opens many sockets and sends anything. */
#ifndef SELFTESTS_CLIENT_H
#define SELFTESTS_CLIENT_H

#include <fcntl.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <unistd.h>

#include "userspace/nl/netlink.h"

/**
 * struct answer - all that came back for one request
 * @err: 0 or a negative errno
 * @text: the extack message
 * @messages: how many there were before the end
 * @last: the attributes of the last of those, for attr_u32() and the like
 * @storage: what @last points into
 */
struct answer {
	int err;
	char text[256];
	unsigned int messages;
	struct nlattr *last;
	u32 storage[16384];
};

static int family;
static struct answer answer;
/* Called for each message, with its attributes in answer.last; optional. */
static void (*on_message)(void);
/*
 * Netlink tries to give a dump as much room as its reader has ever offered, and falls
 * back to the least when memory is short. A socket that has only offered what each
 * datagram needs always gets that fallback.
 */
static bool short_of_memory;
static int largest_datagram;

static inline struct nl_sock *client_open(void)
{
	struct nl_sock *sock = nl_socket_alloc();
	int on = 1, size = 1 << 20;

	if (genl_connect(sock))
		abort();
	family = family ?: genl_ctrl_resolve(sock, IB_STEWARD_FAMILY_NAME);
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_NO_ENOBUFS, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_SOCKET, SO_SNDBUFFORCE, &size, sizeof(size));
	return sock;
}

/* Returns true at the end of the answer. */
static inline bool client_take(struct nlmsghdr *header)
{
	int skip = header->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	struct nlattr *text;

	if (header->nlmsg_type == family) {
		answer.messages++;
		answer.last = memcpy(answer.storage, nlmsg_data(header), nlmsg_datalen(header));
		answer.last->nla_len = nlmsg_datalen(header);
		if (on_message)
			on_message();
		return false;
	}

	answer.err = *(int *)nlmsg_data(header);
	text = nlmsg_find_attr(header, skip, NLMSGERR_ATTR_MSG);
	snprintf(answer.text, sizeof(answer.text), "%s", text ? nla_get_string(text) : "");
	return true;
}

/* Sends and frees @msg, fills in the answer, and returns its error. */
static inline int client_ask(struct nl_sock *sock, struct nl_msg *msg)
{
	static u32 buf[16384];
	struct nlmsghdr *header;
	u32 seq;
	int left;

	nlmsg_hdr(msg)->nlmsg_type = family;
	if (nl_send_auto(sock, msg) < 0)
		abort();
	seq = nlmsg_hdr(msg)->nlmsg_seq;
	nlmsg_free(msg);

	answer.messages = 0;
	answer.last = NULL;
	for (;;) {
		left = sizeof(buf);
		if (short_of_memory)
			left = recv(nl_socket_get_fd(sock), NULL, 0, MSG_PEEK | MSG_TRUNC);
		left = recv(nl_socket_get_fd(sock), buf, left, 0);
		if (left > largest_datagram)
			largest_datagram = left;
		for (header = (void *)buf; nlmsg_ok(header, left);
		     header = nlmsg_next(header, &left)) {
			if (header->nlmsg_seq == seq && client_take(header))
				return answer.err;
		}
	}
}

/* A request to port 1 of sfab1. */
static inline struct nl_msg *client_request(u8 cmd)
{
	struct nl_msg *msg = request_new(cmd);

	request_put(msg, IB_STEWARD_A_PORT_DEVICE, "sfab1", sizeof("sfab1"));
	request_put_u32(msg, IB_STEWARD_A_PORT_PORT, 1);
	return msg;
}

/* Runs a command of the test fabric, and returns its reply as a number. */
static inline long fabric(const char *command)
{
	int fd = open("/sys/kernel/debug/ib_softfab/ctl", O_RDWR);
	char reply[256] = "";

	if (dprintf(fd, "%s\n", command) < 0 || read(fd, reply, sizeof(reply) - 1) < 0)
		abort();
	close(fd);
	return strtol(reply, NULL, 0);
}

#endif
