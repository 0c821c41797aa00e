// SPDX-License-Identifier: GPL-2.0-only
/* Whether a response answers its request, and a failure in words. */
#include "verdict.h"

static u8 response_method(u8 method)
{
	if (method == IB_MGMT_METHOD_TRAP)
		return IB_MGMT_METHOD_TRAP_REPRESS;
	if (method == IB_MGMT_METHOD_SET)
		return IB_MGMT_METHOD_GET_RESP;
	return method | IB_MGMT_METHOD_RESP;
}

/* ib_mad matched no more than the transaction id and the class. -EAGAIN is a redirection. */
int steward_verdict_of_response(struct steward_xact *xact, const struct steward_post *post)
{
	const struct ib_mad_hdr *got = &post->response->recv_buf.mad->mad_hdr;
	const struct steward_framing *framing = &steward_framings[xact->port->wire][post->class];
	const struct ib_mad_hdr *asked = xact->request;
	struct steward_port *port = xact->port;
	size_t len = post->response_len;

	if (port->kind != IB_STEWARD_PORT_KIND_ROCE && post->response_lid != xact->to.lid)
		return -EBADMSG;
	if (len < sizeof(*got) || got->method != response_method(asked->method))
		return -EBADMSG;

	xact->status = be16_to_cpu(got->status);
	if (xact->status & IB_MGMT_MAD_STATUS_BUSY)
		return -EBUSY;
	if (xact->status & IB_MGMT_MAD_STATUS_REDIRECT_REQD) {
		if (post->class == STEWARD_CLASS_SM ||
		    len < framing->data_offset + steward_class_port_info_layouts[port->wire].size)
			return -EBADMSG;
		return -EAGAIN;
	}

	if (got->attr_id != asked->attr_id || got->attr_mod != asked->attr_mod)
		return -EBADMSG;
	if (xact->status)
		return -EREMOTEIO;

	/* Only the last segment of an SA table makes an InfiniBand MAD shorter than its frame. */
	if (port->wire == STEWARD_WIRE_IB &&
	    len < min_t(size_t, post->response->mad_len, framing->mad_size))
		return -EBADMSG;
	if (got->base_version != asked->base_version ||
	    len < framing->data_offset + xact->expect_len)
		return -EBADMSG;
	return 0;
}

static const struct steward_name result_texts[] = {
	{ ETIMEDOUT, "no answer" },
	{ EBUSY, "the node stayed busy" },
	{ EBADMSG, "its answers were short, or for another request" },
	{ ELOOP, "redirected without end" },
	{ ENOKEY, "it takes a P_Key that the port lacks, or a Q_Key other than QP1's" },
	{ ECANCELED, "cancelled" },
	{ ENODEV, "the local port was removed" },
	{ EOPNOTSUPP, "the port cannot send this class of MAD, as on a virtual function" },
	{ EHOSTUNREACH, "the address does not answer neighbour discovery" },
	{ EADDRNOTAVAIL, "the port has no IPv6 GID that reaches the address" },
	{ ENOMEM, "out of memory" },
	{}
};

int steward_xact_explain(int result, u16 status, struct steward_error *error)
{
	const char *text = steward_name_of(result_texts, -result);

	if (result == -EREMOTEIO)
		return steward_fail(error, result, "bad MAD status 0x%04x: %s", status,
				    steward_mad_status_text(status));
	if (text)
		return steward_fail(error, result, "%s", text);
	return steward_fail(error, result, "the driver could not send the MAD (error %d)", result);
}
