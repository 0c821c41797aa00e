// SPDX-License-Identifier: GPL-2.0-only
/*
 * ib_mad posts a receive buffer again only once its handler has returned, so
 * the handler just copies the request, and a work item does the rest.
 */
#include <linux/slab.h>

#include "inbound.h"
#include "recv.h"

/* A claimed method. */
struct steward_claim {
	struct steward_port *port;	/* not held; the claim is released before the port goes */
	const struct steward_method *method;
	struct ib_mad_agent *agent;	/* only receives */
	atomic64_t *overruns;		/* counts requests that found no room */
	struct work_struct work;	/* hands @backlog to the method's receiver */
	spinlock_t lock;		/* guards @backlog and @waiting */
	struct list_head backlog;	/* requests, oldest first */
	unsigned int waiting;
};

/* Notices may hold keys. */
void steward_inbound_free(struct steward_inbound *request)
{
	kfree_sensitive(request);
}

static struct steward_inbound *copy_request(struct steward_port *port,
					    const struct ib_mad_recv_wc *recv)
{
	struct steward_inbound *request;

	request = kzalloc(sizeof(*request), GFP_NOWAIT | __GFP_NOWARN);
	if (!request)
		return NULL;
	request->len = min(steward_recv_len(recv), sizeof(request->bytes));
	memcpy(request->bytes, recv->recv_buf.mad, request->len);
	steward_addr_of_sender(port, recv, &request->from);
	return request;
}

static bool enqueue_request(struct steward_claim *claim, struct steward_inbound *request)
{
	bool room;

	spin_lock(&claim->lock);
	room = claim->waiting < STEWARD_INBOUND_BACKLOG;
	if (room) {
		list_add_tail(&request->node, &claim->backlog);
		claim->waiting++;
	}
	spin_unlock(&claim->lock);
	return room;
}

static struct steward_inbound *dequeue_request(struct steward_claim *claim)
{
	struct steward_inbound *request;

	spin_lock(&claim->lock);
	request = list_first_entry_or_null(&claim->backlog, struct steward_inbound, node);
	if (request) {
		list_del(&request->node);
		claim->waiting--;
	}
	spin_unlock(&claim->lock);
	return request;
}

/* A request that is dropped here stays unanswered, so its sender tries again. */
static void on_receive(struct ib_mad_agent *agent, struct ib_mad_send_buf *sent,
		       struct ib_mad_recv_wc *recv)
{
	struct steward_claim *claim = agent->context;
	struct steward_inbound *request = copy_request(claim->port, recv);

	steward_recv_free(recv);
	if (request && enqueue_request(claim, request)) {
		queue_work(steward_wq, &claim->work);
		return;
	}
	steward_inbound_free(request);
	atomic64_inc(claim->overruns);
}

static void deliver(struct work_struct *work)
{
	struct steward_claim *claim = container_of(work, struct steward_claim, work);
	struct steward_inbound *request;

	while ((request = dequeue_request(claim))) {
		mutex_lock(&claim->port->lock);
		claim->method->receive(claim->port, request);
		mutex_unlock(&claim->port->lock);
		cond_resched();
	}
}

static struct ib_mad_agent *register_agent(struct steward_claim *claim)
{
	const struct steward_method *method = claim->method;
	struct steward_port *port = claim->port;
	struct ib_mad_reg_req req = {
		.mgmt_class = steward_framings[port->wire][method->class].mgmt_class,
		.mgmt_class_version = steward_framings[port->wire][method->class].class_version,
	};

	__set_bit(method->number, req.method_mask);
	return ib_register_mad_agent(port->device, port->num, IB_QPT_GSI, &req, 0, NULL,
				     on_receive, claim, 0);
}

/*
 * Becomes the owner of a method of QP1. Returns an ERR_PTR() on failure, with
 * -EADDRINUSE if the method has an owner. @overruns counts the requests that find no
 * room.
 */
struct steward_claim *steward_inbound_claim(struct steward_port *port,
					    const struct steward_method *method,
					    atomic64_t *overruns, struct steward_error *error)
{
	struct steward_claim *claim;
	int err;

	/* The functions share a LID, and mlx4 tells their requests apart by the GRH alone. */
	if (port->mlx4_vf)
		return ERR_PTR(steward_fail(error, -EOPNOTSUPP,
					    "the port is an mlx4 virtual function: the hypervisor keeps each %s for the physical function",
					    method->name));

	claim = kzalloc(sizeof(*claim), GFP_KERNEL);
	if (!claim)
		return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));

	claim->port = port;
	claim->method = method;
	claim->overruns = overruns;
	INIT_WORK(&claim->work, deliver);
	spin_lock_init(&claim->lock);
	INIT_LIST_HEAD(&claim->backlog);
	claim->agent = register_agent(claim);
	if (!IS_ERR(claim->agent))
		return claim;

	err = PTR_ERR(claim->agent);
	kfree(claim);
	if (err == -EINVAL)
		err = steward_fail(error, -EADDRINUSE,
				   "another program or module owns the %s method on this port",
				   method->name);
	else
		steward_error_set(error, "cannot claim the %s method: error %d", method->name, err);
	return ERR_PTR(err);
}

/* Requests that have arrived are delivered first. */
void steward_inbound_release(struct steward_claim *claim)
{
	if (!claim)
		return;
	ib_unregister_mad_agent(claim->agent);
	flush_work(&claim->work);
	kfree(claim);
}

/*
 * Needs the port's lock. Without @data the attribute is zeros. A failure is like a
 * lost answer: the sender tries again.
 */
void steward_inbound_answer(struct steward_port *port, enum steward_class class,
			    const struct steward_inbound *request, u8 method, const u8 *data,
			    size_t len)
{
	struct steward_xact *xact = steward_xact_alloc(port, steward_xact_free, NULL);
	u8 *attribute;

	if (IS_ERR(xact))
		return;

	steward_xact_address(xact, &request->from);
	attribute = steward_xact_prepare(xact, class, method, be16_to_cpu(request->header.attr_id),
					 be32_to_cpu(request->header.attr_mod), len);
	if (data)
		memcpy(attribute, data, len);
	xact->request->tid = request->header.tid;
	xact->timeout_ms = 0;
	xact->retries = 0;
	if (steward_xact_submit(xact))
		steward_xact_free(xact);
}
