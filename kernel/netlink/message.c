// SPDX-License-Identifier: GPL-2.0-only
/* Finding the port that a request names, answering it, and refusing it. */
#include <linux/sizes.h>

#include "netlink.h"

#define LARGEST_DUMP_BUFFER	SKB_WITH_OVERHEAD(SZ_64K)

const struct netlink_range_validation steward_nl_timeout_range = {
	.min = 1,
	.max = IB_STEWARD_MAX_TIMEOUT_MS,
};

/*
 * A message made at run time must outlive the ack. Linux 6.1 has no room for one
 * in the extack, and later kernels cut it at 80 bytes. So the ack is sent here,
 * and -EINTR tells netlink_rcv_skb() not to send another.
 */
int steward_nl_refuse(struct sk_buff *skb, struct genl_info *info, int err,
		      const struct steward_error *error)
{
	if (!err)
		return 0;

	if (error->text[0])
		info->extack->_msg = error->text;
	else if (err == -ENOMEM)
		NL_SET_ERR_MSG(info->extack, "out of memory");

	info->extack->bad_attr = error->unknown;
	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, err, info->extack);
	return -EINTR;
}

/* With exclusive RDMA namespaces, a device that was moved away is not ours to show. */
static struct steward_port *get_next_visible(unsigned long *id)
{
	struct steward_port *port;

	while ((port = steward_port_get_next(id)) &&
	       !rdma_dev_access_netns(port->device, &init_net)) {
		steward_port_put(port);
		++*id;
	}
	return port;
}

static bool names_device(struct genl_info *info, struct steward_port *port)
{
	struct nlattr *index = info->attrs[IB_STEWARD_A_PORT_DEV_INDEX];
	char name[IB_DEVICE_NAME_MAX];

	if (index)
		return nla_get_u32(index) == port->device->index;

	steward_port_name(port, name);
	return !nla_strcmp(info->attrs[IB_STEWARD_A_PORT_DEVICE], name);
}

static struct steward_port *get_named_port(struct genl_info *info, struct steward_error *error)
{
	struct nlattr **attrs = info->attrs;
	struct steward_port *port;
	bool has_device = false;
	unsigned long id;
	u32 num;

	if (!attrs[IB_STEWARD_A_PORT_PORT] ||
	    !attrs[IB_STEWARD_A_PORT_DEV_INDEX] == !attrs[IB_STEWARD_A_PORT_DEVICE])
		return ERR_PTR(steward_fail(error, -EINVAL,
					    "give port, and either dev-index or device"));

	num = nla_get_u32(attrs[IB_STEWARD_A_PORT_PORT]);
	for (id = 0; (port = get_next_visible(&id)); id++) {
		if (names_device(info, port)) {
			if (port->num == num)
				return port;
			has_device = true;
		}
		steward_port_put(port);
	}

	if (has_device)
		return ERR_PTR(steward_fail(error, -ENODEV, "the device has no port %u", num));
	return ERR_PTR(steward_fail(error, -ENODEV, "no such RDMA device"));
}

bool steward_nl_port_exists(struct genl_info *info)
{
	struct steward_port *port = get_named_port(info, NULL);

	if (!IS_ERR(port))
		steward_port_put(port);
	return !IS_ERR(port);
}

/* Keys come in many attributes and nests; a refusal would echo them, too. */
static void wipe_request(struct genl_info *info)
{
	struct nlattr *attr;
	int left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left)
		memzero_explicit(nla_data(attr), nla_len(attr));
}

int steward_nl_on_port(struct sk_buff *skb, struct genl_info *info,
		       steward_nl_port_handler *handler)
{
	struct steward_error error = {};
	struct steward_port *port;
	int err;

	port = get_named_port(info, &error);
	err = PTR_ERR_OR_ZERO(port);
	if (!err) {
		err = handler(info, port, &error);
		steward_port_put(port);
	}
	wipe_request(info);
	return steward_nl_refuse(skb, info, err, &error);
}

void steward_nl_get_patience(struct genl_info *info, u16 timeout_attr, u16 retries_attr,
			     unsigned int *timeout_ms, unsigned int *retries)
{
	if (info->attrs[timeout_attr])
		*timeout_ms = nla_get_u32(info->attrs[timeout_attr]);
	if (info->attrs[retries_attr])
		*retries = nla_get_u32(info->attrs[retries_attr]);
}

u32 steward_nl_count(struct genl_info *info, int type)
{
	const struct nlattr *attr;
	u32 count = 0;
	int left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left)
		count += nla_type(attr) == type;
	return count;
}

int steward_nl_put_port(struct sk_buff *skb, struct steward_port *port)
{
	char name[IB_DEVICE_NAME_MAX];

	steward_port_name(port, name);
	if (nla_put_u32(skb, IB_STEWARD_A_PORT_DEV_INDEX, port->device->index) ||
	    nla_put_string(skb, IB_STEWARD_A_PORT_DEVICE, name) ||
	    nla_put_u32(skb, IB_STEWARD_A_PORT_PORT, port->num))
		return -EMSGSIZE;
	return 0;
}

/* Begins one message of a dump. Returns NULL if there is no room. */
void *steward_nl_dump_start(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);

	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &steward_nl_family,
			   NLM_F_MULTI, request->cmd);
}

/* Completes that message, or takes it back if @err. Returns @err. */
int steward_nl_dump_end(struct sk_buff *skb, void *header, int err)
{
	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return err;
}

/*
 * For the rare message that does not fit an empty buffer: gives the next round twice
 * the room, unless there is no larger buffer. Asking for the largest at once would
 * fail when memory is short, and cut off readers that have less.
 */
bool steward_nl_dump_grow(struct sk_buff *skb, struct netlink_callback *cb)
{
	if (cb->min_dump_alloc >= LARGEST_DUMP_BUFFER)
		return false;
	cb->min_dump_alloc = min_t(u32, 2 * skb_tailroom(skb), LARGEST_DUMP_BUFFER);
	return true;
}

/* What a dump returns when a message did not fit. An empty round would end it. */
int steward_nl_dump_more(struct sk_buff *skb, struct netlink_callback *cb)
{
	if (skb->len)
		return skb->len;
	if (!steward_nl_dump_grow(skb, cb) ||
	    !nlmsg_put_answer(skb, cb, NLMSG_NOOP, 0, NLM_F_MULTI))
		return -EMSGSIZE;
	return skb->len;
}

static int dump_port(struct sk_buff *skb, struct netlink_callback *cb, struct steward_port *port,
		     int (*fill)(struct sk_buff *skb, struct steward_port *port))
{
	void *header = steward_nl_dump_start(skb, cb);
	int err;

	if (!header)
		return -EMSGSIZE;
	err = steward_nl_put_port(skb, port);
	if (!err)
		err = fill(skb, port);
	return steward_nl_dump_end(skb, header, err);
}

int steward_nl_dump_ports(struct sk_buff *skb, struct netlink_callback *cb,
			  int (*fill)(struct sk_buff *skb, struct steward_port *port))
{
	unsigned long *id = (unsigned long *)&cb->args[0];
	struct steward_port *port;
	int err;

	for (; (port = get_next_visible(id)); ++*id) {
		err = dump_port(skb, cb, port, fill);
		steward_port_put(port);
		if (err == -EMSGSIZE)
			return steward_nl_dump_more(skb, cb);
		if (err && err != -ENODATA)
			return err;
	}
	return 0;
}

int steward_nl_reply(struct genl_info *info, int (*fill)(struct sk_buff *skb, void *context),
		     void *context)
{
	struct sk_buff *skb;
	void *header;
	int err;

	skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!skb)
		return -ENOMEM;

	header = genlmsg_put_reply(skb, info, &steward_nl_family, 0, info->genlhdr->cmd);
	err = header ? fill(skb, context) : -EMSGSIZE;
	if (err) {
		nlmsg_free(skb);
		return err;
	}

	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}
