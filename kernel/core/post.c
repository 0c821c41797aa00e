// SPDX-License-Identifier: GPL-2.0-only
#include "post.h"
#include "recv.h"

static void send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *send_wc)
{
	struct steward_post *post = send_wc->send_buf->context[0];

	post->status = send_wc->status;
	post->ended(post);
}

/* Always runs before the send handler of the same MAD. */
static void recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *buf,
			 struct ib_mad_recv_wc *recv)
{
	struct steward_post *post = buf ? buf->context[0] : NULL;
	struct steward_addr from;

	if (!post || post->response) {
		steward_recv_free(recv);
		return;
	}

	post->response = recv;
	post->response_len = recv->mad_len;
	if (list_is_singular(&recv->rmpp_list))
		post->response_len = min(post->response_len, steward_recv_len(recv));

	steward_addr_of_sender(agent->context, recv, &from);
	post->response_lid = from.lid;
}

static bool can_have_agent(struct steward_port *port, enum steward_class class)
{
	if (!rdma_cap_ib_mad(port->device, port->num) ||
	    !steward_framings[port->wire][class].mad_size)
		return false;
	if (class == STEWARD_CLASS_SM)
		return rdma_cap_ib_smi(port->device, port->num);
	if (class != STEWARD_CLASS_CC && !rdma_cap_ib_sa(port->device, port->num))
		return false;
	return rdma_cap_ib_cm(port->device, port->num);
}

/*
 * No agent claims a method, so none can collide with a subnet manager on the
 * same port: responses find them by transaction id.
 */
static struct ib_mad_agent *register_agent(struct steward_port *port, enum steward_class class)
{
	const struct steward_framing *framing = &steward_framings[port->wire][class];
	struct ib_mad_reg_req no_methods = {
		.mgmt_class = framing->mgmt_class,
		.mgmt_class_version = framing->class_version,
	};

	return ib_register_mad_agent(port->device, port->num,
				     class == STEWARD_CLASS_SM ? IB_QPT_SMI : IB_QPT_GSI,
				     class == STEWARD_CLASS_CC ? &no_methods : NULL,
				     class == STEWARD_CLASS_SA ? IB_MGMT_RMPP_VERSION : 0,
				     send_handler, recv_handler, port, 0);
}

/* A port whose agent is refused, say by a security module, keeps its other abilities. */
void steward_post_register_agents(struct steward_port *port)
{
	struct ib_mad_agent *agent;
	enum steward_class class;

	for (class = 0; class < STEWARD_CLASSES; class++) {
		if (!can_have_agent(port, class))
			continue;

		agent = register_agent(port, class);
		if (IS_ERR(agent)) {
			port->agent_errors[class] = PTR_ERR(agent);
			steward_port_log(warn, port, "no agent for class 0x%02x: %pe",
					 steward_framings[port->wire][class].mgmt_class, agent);
		} else {
			port->agents[class] = agent;
		}
	}
}

void steward_post_unregister_agents(struct steward_port *port)
{
	enum steward_class class;

	for (class = 0; class < STEWARD_CLASSES; class++) {
		if (port->agents[class])
			ib_unregister_mad_agent(port->agents[class]);
	}
}

/* Picks the agent and makes the address handle. Sleeps as steward_addr_create_ah() does. */
int steward_post_route(struct steward_post *post, struct steward_port *port,
		       const struct steward_addr *to)
{
	struct ib_ah *ah;

	if (port->agents[post->class])
		post->carrier = port;
	else if (post->class == STEWARD_CLASS_SM)
		post->carrier = steward_port_get_smi(port);
	if (!post->carrier)
		return -EOPNOTSUPP;

	ah = steward_addr_create_ah(post->carrier->agents[post->class], to);
	if (IS_ERR(ah)) {
		steward_post_drop_route(post, port);
		/* From a neighbour that never answered; the MAD itself was not sent. */
		return PTR_ERR(ah) == -ETIMEDOUT ? -EHOSTUNREACH : PTR_ERR(ah);
	}
	post->ah = ah;
	return 0;
}

static size_t buf_len(const struct ib_mad_send_buf *buf)
{
	return buf->hdr_len + buf->data_len;
}

static void drop_buf(struct steward_post *post)
{
	if (!post->buf)
		return;

	memzero_explicit(post->buf->mad, buf_len(post->buf));
	ib_free_send_mad(post->buf);
	post->buf = NULL;
}

void steward_post_drop_route(struct steward_post *post, struct steward_port *port)
{
	drop_buf(post);
	if (post->ah)
		rdma_destroy_ah(post->ah, RDMA_DESTROY_AH_SLEEPABLE);
	if (post->carrier && post->carrier != port)
		steward_port_put(post->carrier);
	post->ah = NULL;
	post->carrier = NULL;
}

void steward_post_drop_response(struct steward_post *post)
{
	if (post->response)
		steward_recv_free(post->response);
	post->response = NULL;
}

static int make_buf(struct steward_post *post, const struct steward_addr *to,
		    const struct ib_mad_hdr *mad, size_t len)
{
	size_t header = post->class == STEWARD_CLASS_SA ? IB_MGMT_SA_HDR : IB_MGMT_MAD_HDR;
	struct ib_mad_send_buf *buf;

	drop_buf(post);
	buf = ib_create_send_mad(post->carrier->agents[post->class], to->qpn, to->pkey_index, 0,
				 header, len - header, GFP_KERNEL, mad->base_version);
	if (IS_ERR(buf))
		return PTR_ERR(buf);

	buf->ah = post->ah;
	buf->context[0] = post;
	post->buf = buf;
	return 0;
}

/* Sends a copy of @mad once, on the route made before. */
int steward_post_send(struct steward_post *post, const struct steward_addr *to,
		      const struct ib_mad_hdr *mad, size_t len, unsigned int timeout_ms)
{
	struct ib_mad_hdr *copy;
	int err;

	if (!post->buf || buf_len(post->buf) != len) {
		err = make_buf(post, to, mad, len);
		if (err)
			return err;
	}

	copy = post->buf->mad;
	memcpy(post->buf->mad, mad, len);
	if (!ib_response_mad(mad))
		copy->tid |= cpu_to_be64((u64)post->buf->mad_agent->hi_tid << 32);
	post->buf->timeout_ms = timeout_ms;

	err = ib_post_send_mad(post->buf, NULL);

	/* mlx5 logs a line for each such post, and will refuse them all. */
	if (err == -EPERM && post->class == STEWARD_CLASS_SM) {
		WRITE_ONCE(post->carrier->smi_denied, true);
		return -EOPNOTSUPP;
	}
	return err;
}
