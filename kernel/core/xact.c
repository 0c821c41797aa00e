// SPDX-License-Identifier: GPL-2.0-only
#include <linux/random.h>

#include "post.h"
#include "xact.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* Far longer than a live node takes, far shorter than a time-out. */
#define OVERDUE_MS		25
#define BUSY_PAUSE_MS		50
#define MAX_REDIRECTIONS	4
/* Jobs bound their own transactions; these bound answers to what others send. */
#define MAX_ROUTING		512
#define MAX_UNPACED		8192

enum xact_state {
	XACT_IDLE,
	XACT_WAITING,		/* for room in the window */
	XACT_SA_WAITING,	/* the same, towards the SA */
	XACT_PAUSED,		/* after a busy status, say */
	XACT_HELD,		/* by its owner */
	XACT_ROUTING,		/* RoCE: resolving the neighbour */
	XACT_IN_WINDOW,
	XACT_OVERDUE,
	XACT_IN_SA_WINDOW,
	XACT_UNPACED,
	XACT_FAILED,		/* without ib_mad having it */
	XACT_STATES
};

/* A port's transactions. The port's lock guards all but @ended. */
struct steward_queue {
	struct steward_port *port;
	struct list_head lists[XACT_STATES];	/* the transactions in each state, oldest first */
	unsigned int counts[XACT_STATES];
	u32 tid;				/* of the last request */
	struct steward_xact_stats stats;
	spinlock_t ended_lock;			/* guards @ended */
	struct list_head ended;			/* transactions whose try is over, for @work */
	struct work_struct work;		/* the only caller of the owners' callbacks */
	struct delayed_work tick;		/* runs while something waits for time to pass */
};

struct xact {
	struct steward_xact public;
	struct steward_post post;
	enum xact_state state;
	struct list_head node;
	struct list_head ended_node;
	struct work_struct route_work;
	unsigned long deadline;		/* to be overdue, or to end a pause */
	unsigned int tries;
	unsigned int redirections;
	int error;			/* of a try that ib_mad never had */
	bool cancelled;
	size_t len;
	u8 mad[] __aligned(8);
};

static struct xact *to_xact(struct steward_xact *public)
{
	lockdep_assert_held(&public->port->lock);
	return container_of(public, struct xact, public);
}

static const struct steward_framing *framing_of(const struct xact *xact)
{
	return &steward_framings[xact->public.port->wire][xact->post.class];
}

static size_t mad_size(const struct steward_port *port)
{
	return steward_framings[port->wire][STEWARD_CLASS_SM].mad_size;
}

static void move_to(struct xact *xact, enum xact_state state)
{
	struct steward_queue *queue = xact->public.port->queue;

	queue->counts[xact->state]--;
	queue->counts[state]++;
	xact->state = state;
	list_move_tail(&xact->node, &queue->lists[state]);
}

static struct xact *oldest(struct steward_queue *queue, enum xact_state state)
{
	return list_first_entry_or_null(&queue->lists[state], struct xact, node);
}

/* Queues under the lock: once it is dropped, the transaction and its port may be gone. */
static void end_try(struct steward_post *post)
{
	struct xact *xact = container_of(post, struct xact, post);
	struct steward_queue *queue = xact->public.port->queue;
	unsigned long flags;

	spin_lock_irqsave(&queue->ended_lock, flags);
	list_add_tail(&xact->ended_node, &queue->ended);
	queue_work(steward_mad_wq, &queue->work);
	spin_unlock_irqrestore(&queue->ended_lock, flags);
}

static void fail_try(struct xact *xact, int err)
{
	xact->error = err;
	move_to(xact, XACT_FAILED);
	end_try(&xact->post);
}

/* Apart from the port's lock, since it waits for the network. */
static void route_work(struct work_struct *work)
{
	struct xact *xact = container_of(work, struct xact, route_work);

	if (READ_ONCE(xact->cancelled))
		xact->error = -ECANCELED;
	else
		xact->error = steward_post_route(&xact->post, xact->public.port, &xact->public.to);
	end_try(&xact->post);
}

/* A Report is of the SA's class too, but goes to a collector. */
static bool asks_sa(const struct xact *xact)
{
	return xact->post.class == STEWARD_CLASS_SA && xact->public.timeout_ms &&
	       xact->public.request->method != IB_MGMT_METHOD_REPORT;
}

static bool owner_allows(struct xact *xact)
{
	int err = xact->public.may_post ? xact->public.may_post(&xact->public) : 0;

	if (err == -EINPROGRESS)
		move_to(xact, XACT_HELD);
	else if (err)
		fail_try(xact, err);
	return !err;
}

static int post_try(struct xact *xact)
{
	struct steward_xact *public = &xact->public;
	struct steward_port *port = public->port;
	int err = 0;

	if (!xact->post.ah && port->kind == IB_STEWARD_PORT_KIND_ROCE) {
		if (!public->paced && port->queue->counts[XACT_ROUTING] >= MAX_ROUTING)
			return -ENOBUFS;
		move_to(xact, XACT_ROUTING);
		queue_work(steward_slow_wq, &xact->route_work);
		return 0;
	}

	if (!owner_allows(xact))
		return 0;
	if (!xact->post.ah)
		err = steward_post_route(&xact->post, port, &public->to);
	if (!err)
		err = steward_post_send(&xact->post, &public->to, public->request, xact->len,
					public->timeout_ms);
	trace_ib_steward_mad_post(public, err);
	if (err)
		return err;

	port->queue->stats.sent++;
	port->queue->stats.retried += !!xact->tries;
	xact->deadline = jiffies + msecs_to_jiffies(OVERDUE_MS);
	if (asks_sa(xact))
		move_to(xact, XACT_IN_SA_WINDOW);
	else
		move_to(xact, public->paced ? XACT_IN_WINDOW : XACT_UNPACED);
	return 0;
}

static bool make_room(struct steward_queue *queue)
{
	struct xact *slowest = oldest(queue, XACT_IN_WINDOW);

	if (queue->counts[XACT_IN_WINDOW] < STEWARD_XACT_WINDOW)
		return true;
	if (queue->counts[XACT_OVERDUE] >= STEWARD_XACT_OVERDUE ||
	    time_before(jiffies, slowest->deadline))
		return false;

	move_to(slowest, XACT_OVERDUE);
	return true;
}

static void arm_tick(struct steward_queue *queue)
{
	if (!delayed_work_pending(&queue->tick))
		steward_work_queue(&queue->tick, msecs_to_jiffies(OVERDUE_MS));
}

static bool sa_has_room(const struct steward_queue *queue)
{
	return queue->counts[XACT_IN_SA_WINDOW] < STEWARD_XACT_SA_WINDOW;
}

/* Retries do not wait for a whole job's first tries, or a dead SA would take minutes to notice. */
static bool goes_last(const struct xact *xact)
{
	return xact->public.paced && !xact->tries;
}

static int start_sa_try(struct xact *xact)
{
	struct steward_queue *queue = xact->public.port->queue;
	struct xact *next;

	if (xact->public.urgent || (!queue->counts[XACT_SA_WAITING] && sa_has_room(queue)))
		return post_try(xact);

	move_to(xact, XACT_SA_WAITING);
	if (goes_last(xact))
		return 0;
	list_for_each_entry(next, &queue->lists[XACT_SA_WAITING], node) {
		if (goes_last(next)) {
			list_move_tail(&xact->node, &next->node);
			break;
		}
	}
	return 0;
}

static int start_try(struct xact *xact)
{
	struct steward_queue *queue = xact->public.port->queue;

	steward_post_drop_response(&xact->post);
	xact->public.status = 0;
	if (asks_sa(xact))
		return start_sa_try(xact);
	if (!xact->public.paced || (!queue->counts[XACT_WAITING] && make_room(queue)))
		return post_try(xact);

	move_to(xact, XACT_WAITING);
	arm_tick(queue);
	return 0;
}

static struct xact *next_to_post(struct steward_queue *queue)
{
	if (queue->counts[XACT_SA_WAITING] && sa_has_room(queue))
		return oldest(queue, XACT_SA_WAITING);
	if (queue->counts[XACT_WAITING] && make_room(queue))
		return oldest(queue, XACT_WAITING);
	return NULL;
}

static void post_waiting(struct steward_queue *queue)
{
	struct xact *xact;
	int err;

	while ((xact = next_to_post(queue))) {
		err = post_try(xact);
		if (err)
			fail_try(xact, err);
	}
}

static void retry_xact(struct xact *xact)
{
	int err = start_try(xact);

	if (err)
		fail_try(xact, err);
}

static void tick_work(struct work_struct *work)
{
	struct steward_queue *queue = container_of(work, struct steward_queue, tick.work);
	struct xact *xact, *next;

	mutex_lock(&queue->port->lock);
	list_for_each_entry_safe(xact, next, &queue->lists[XACT_PAUSED], node) {
		if (time_after_eq(jiffies, xact->deadline))
			retry_xact(xact);
	}
	post_waiting(queue);
	if (queue->counts[XACT_WAITING] || queue->counts[XACT_PAUSED])
		arm_tick(queue);
	mutex_unlock(&queue->port->lock);
}

static u8 response_method(u8 method)
{
	if (method == IB_MGMT_METHOD_TRAP)
		return IB_MGMT_METHOD_TRAP_REPRESS;
	if (method == IB_MGMT_METHOD_SET)
		return IB_MGMT_METHOD_GET_RESP;
	return method | IB_MGMT_METHOD_RESP;
}

/* ib_mad matched no more than the transaction id and the class. -EAGAIN is a redirection. */
static int check_response(struct steward_xact *xact, const struct steward_post *post)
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

static int try_result(struct xact *xact)
{
	if (xact->state == XACT_FAILED || xact->state == XACT_ROUTING)
		return xact->error;
	if (xact->post.response)
		return check_response(&xact->public, &xact->post);
	if (xact->post.status == IB_WC_RESP_TIMEOUT_ERR)
		return -ETIMEDOUT;
	return xact->post.status == IB_WC_SUCCESS && !xact->public.timeout_ms ? 0 : -EIO;
}

static const u8 *response_data(const struct xact *xact)
{
	return (const u8 *)xact->post.response->recv_buf.mad + framing_of(xact)->data_offset;
}

static void complete_xact(struct xact *xact, int result)
{
	struct steward_xact *public = &xact->public;

	move_to(xact, XACT_IDLE);
	public->result = result;
	if (!result && xact->post.response) {
		public->data = response_data(xact);
		public->data_len = xact->post.response_len - framing_of(xact)->data_offset;
	}
	public->done(public);
}

static int follow_redirection(struct xact *xact)
{
	struct steward_port *port = xact->public.port;

	if (++xact->redirections > MAX_REDIRECTIONS)
		return -ELOOP;

	steward_post_drop_route(&xact->post, port);
	return steward_addr_redirect(port, &xact->public.to, response_data(xact));
}

static void pause_for(struct xact *xact, unsigned int ms)
{
	xact->deadline = jiffies + msecs_to_jiffies(ms);
	move_to(xact, XACT_PAUSED);
	arm_tick(xact->public.port->queue);
}

static void after_try(struct xact *xact)
{
	struct steward_port *port = xact->public.port;
	bool only_routed = xact->state == XACT_ROUTING && !xact->error;
	int result = try_result(xact);

	if (!only_routed)
		trace_ib_steward_mad_end(&xact->public, result);
	port->queue->stats.wrong += result == -EBADMSG;
	xact->public.timed_out |= result == -ETIMEDOUT;

	/* Its place in the window is free from here on. */
	move_to(xact, XACT_IDLE);

	if (xact->cancelled && (result || only_routed)) {
		complete_xact(xact, steward_port_dead(port) ? -ENODEV : -ECANCELED);
	} else if (only_routed) {
		retry_xact(xact);
	} else if (result == -EAGAIN && xact->post.response) {
		result = follow_redirection(xact);
		if (result)
			complete_xact(xact, result);
		else
			retry_xact(xact);
	} else if ((result != -ETIMEDOUT && result != -EBUSY && result != -EBADMSG) ||
		   xact->tries++ >= xact->public.retries) {
		complete_xact(xact, result);
	} else if (result == -EBUSY) {
		pause_for(xact, min(BUSY_PAUSE_MS * xact->tries, xact->public.timeout_ms));
	} else {
		retry_xact(xact);
	}
}

static void ended_work(struct work_struct *work)
{
	struct steward_queue *queue = container_of(work, struct steward_queue, work);
	struct xact *xact, *next;
	LIST_HEAD(ended);

	spin_lock_irq(&queue->ended_lock);
	list_splice_init(&queue->ended, &ended);
	spin_unlock_irq(&queue->ended_lock);

	mutex_lock(&queue->port->lock);
	list_for_each_entry_safe(xact, next, &ended, ended_node) {
		list_del(&xact->ended_node);
		after_try(xact);
		post_waiting(queue);
	}
	mutex_unlock(&queue->port->lock);
}

struct steward_xact *steward_xact_alloc(struct steward_port *port,
					void (*done)(struct steward_xact *xact), void *context)
{
	struct xact *xact;

	lockdep_assert_held(&port->lock);
	xact = kzalloc(struct_size(xact, mad, mad_size(port)), GFP_KERNEL);
	if (!xact)
		return ERR_PTR(-ENOMEM);
	if (!steward_port_try_get(port)) {
		kfree(xact);
		return ERR_PTR(-ENODEV);
	}

	xact->public.port = port;
	xact->public.done = done;
	xact->public.context = context;
	xact->public.timeout_ms = STEWARD_XACT_TIMEOUT_MS;
	xact->public.retries = STEWARD_XACT_RETRIES;
	xact->public.request = (struct ib_mad_hdr *)xact->mad;
	xact->post.ended = end_try;
	INIT_WORK(&xact->route_work, route_work);
	list_add_tail(&xact->node, &port->queue->lists[XACT_IDLE]);
	port->queue->counts[XACT_IDLE]++;
	return &xact->public;
}

/* Takes NULL and error pointers too. */
void steward_xact_free(struct steward_xact *public)
{
	struct steward_port *port;
	struct xact *xact;

	if (IS_ERR_OR_NULL(public))
		return;

	xact = to_xact(public);
	port = public->port;
	if (WARN_ON_ONCE(xact->state != XACT_IDLE))
		return;

	list_del(&xact->node);
	port->queue->counts[XACT_IDLE]--;
	steward_post_drop_response(&xact->post);
	steward_post_drop_route(&xact->post, port);
	kfree_sensitive(xact);
	steward_port_put(port);
}

void steward_xact_address(struct steward_xact *public, const struct steward_addr *to)
{
	struct xact *xact = to_xact(public);

	/* Differing padding only costs a new address handle. */
	if (memcmp(&public->to, to, sizeof(*to))) {
		steward_post_drop_route(&xact->post, public->port);
		memcpy(&public->to, to, sizeof(*to));
	}
}

u8 *steward_xact_prepare(struct steward_xact *public, enum steward_class class, u8 method,
			 u16 attribute, u32 modifier, size_t len)
{
	const struct steward_framing *framing = &steward_framings[public->port->wire][class];
	struct ib_mad_hdr *header = public->request;
	struct xact *xact = to_xact(public);

	if (class != xact->post.class)
		steward_post_drop_route(&xact->post, public->port);
	xact->post.class = class;

	xact->len = mad_size(public->port);
	memset(xact->mad, 0, xact->len);
	if (public->port->wire == STEWARD_WIRE_OPA &&
	    !WARN_ON_ONCE(len > xact->len - framing->data_offset))
		xact->len = framing->data_offset + ALIGN(len, 8);

	header->base_version = framing->base_version;
	header->mgmt_class = framing->mgmt_class;
	header->class_version = framing->class_version;
	header->method = method;
	header->tid = cpu_to_be64(++public->port->queue->tid);
	header->attr_id = cpu_to_be16(attribute);
	header->attr_mod = cpu_to_be32(modifier);
	public->expect_len = 0;
	return xact->mad + framing->data_offset;
}

void steward_xact_set_key(struct steward_xact *public, u64 key)
{
	struct xact *xact = to_xact(public);

	put_unaligned_be64(key, xact->mad + framing_of(xact)->key_offset);
}

static int begin_request(struct xact *xact)
{
	struct steward_xact *public = &xact->public;

	if (WARN_ON_ONCE(xact->state != XACT_IDLE))
		return -EALREADY;
	if (steward_port_dead(public->port))
		return -ENODEV;
	if (!public->timeout_ms && public->port->queue->counts[XACT_UNPACED] >= MAX_UNPACED)
		return -ENOBUFS;

	xact->tries = 0;
	xact->redirections = 0;
	xact->cancelled = false;
	public->data = NULL;
	public->data_len = 0;
	return 0;
}

int steward_xact_submit(struct steward_xact *public)
{
	int err = begin_request(to_xact(public));

	if (err)
		return err;
	return start_try(to_xact(public));
}

int steward_xact_submit_in(struct steward_xact *public, unsigned int ms)
{
	int err = begin_request(to_xact(public));

	if (!err)
		pause_for(to_xact(public), ms);
	return err;
}

void steward_xact_resume(struct steward_xact *public)
{
	struct xact *xact = to_xact(public);

	if (xact->cancelled)
		fail_try(xact, -ECANCELED);
	else
		retry_xact(xact);
}

static void cancel_xact(struct xact *xact)
{
	WRITE_ONCE(xact->cancelled, true);
	switch (xact->state) {
	case XACT_WAITING:
	case XACT_SA_WAITING:
	case XACT_PAUSED:
		fail_try(xact, -ECANCELED);
		break;
	case XACT_IN_WINDOW:
	case XACT_OVERDUE:
	case XACT_IN_SA_WINDOW:
	case XACT_UNPACED:
		ib_cancel_mad(xact->post.buf);
		break;
	default:
		break;
	}
}

void steward_xact_cancel(struct steward_xact *public)
{
	cancel_xact(to_xact(public));
}

/* Below the default time-out, a signal would leave a slow but sound node half written. */
void steward_xact_hurry(struct steward_xact *xact)
{
	xact->timeout_ms = min_t(unsigned int, xact->timeout_ms, STEWARD_XACT_TIMEOUT_MS);
	xact->retries = min(xact->retries, 1U);
}

struct ib_mad_recv_wc *steward_xact_response(struct steward_xact *public)
{
	return public->data ? to_xact(public)->post.response : NULL;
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

int steward_xact_port_open(struct steward_port *port)
{
	struct steward_queue *queue;
	enum xact_state state;

	queue = kzalloc(sizeof(*queue), GFP_KERNEL);
	if (!queue)
		return -ENOMEM;

	queue->port = port;
	for (state = 0; state < XACT_STATES; state++)
		INIT_LIST_HEAD(&queue->lists[state]);
	/* A reloaded module must not take answers meant for the last one. */
	queue->tid = get_random_u32();
	spin_lock_init(&queue->ended_lock);
	INIT_LIST_HEAD(&queue->ended);
	INIT_WORK(&queue->work, ended_work);
	INIT_DELAYED_WORK(&queue->tick, tick_work);
	port->queue = queue;

	steward_post_register_agents(port);
	return 0;
}

/* Those of @port's transactions that need @dying, which is @port itself or a plane. */
static void cancel_needing(struct steward_port *port, struct steward_port *dying)
{
	struct xact *xact, *next;
	enum xact_state state;

	lockdep_assert_held(&port->lock);
	for (state = 0; state < XACT_STATES; state++) {
		list_for_each_entry_safe(xact, next, &port->queue->lists[state], node) {
			if (port == dying || READ_ONCE(xact->post.carrier) == dying)
				cancel_xact(xact);
		}
	}
}

/* Marks the port, which is no longer published, dead and ends every transaction on it. */
void steward_xact_port_kill(struct steward_port *port)
{
	struct steward_port *sender;
	unsigned long id;

	mutex_lock(&port->lock);
	WRITE_ONCE(port->dead, true);
	cancel_needing(port, port);
	mutex_unlock(&port->lock);
	if (!steward_port_is_plane(port))
		return;

	/* ib_core removes the planes first, and a trap would hold its plane until it timed out. */
	for (id = 0; (sender = steward_port_get_next(&id)); id++) {
		mutex_lock(&sender->lock);
		cancel_needing(sender, port);
		mutex_unlock(&sender->lock);
		steward_port_put(sender);
	}
}

/* No transaction is left, so nothing can queue the work again. */
void steward_xact_port_close(struct steward_port *port)
{
	cancel_delayed_work_sync(&port->queue->tick);
	cancel_work_sync(&port->queue->work);
	steward_post_unregister_agents(port);
	kfree(port->queue);
}

const struct steward_xact_stats *steward_xact_port_stats(struct steward_port *port)
{
	lockdep_assert_held(&port->lock);
	return &port->queue->stats;
}
