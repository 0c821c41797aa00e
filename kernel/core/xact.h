/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Transactions: the one place that posts MADs. Allocate one, give it an address,
 * prepare a request and submit it; in its callback, prepare and submit the next
 * or free it. Every call needs the port's lock, which the callback holds.
 */
#ifndef STEWARD_CORE_XACT_H
#define STEWARD_CORE_XACT_H

#include "addr.h"

#define STEWARD_XACT_TIMEOUT_MS		1000
#define STEWARD_XACT_RETRIES		2

/*
 * A port has at most WINDOW paced requests in flight. One that is overdue gives
 * up its place, so that dead nodes do not hold up the others, while there are
 * fewer than OVERDUE such. Together they stay well below ib_mad's 512 receive
 * buffers, which the port's other users need too.
 */
#define STEWARD_XACT_WINDOW		128
#define STEWARD_XACT_OVERDUE		256

/*
 * Requests to the SA, paced or not, have a window of their own in which none is
 * ever overdue. MLNX_OFED lets a port have 16 in flight, shared with IPoIB and
 * rdma_cm, and the time that one waits behind those counts against its time-out.
 */
#define STEWARD_XACT_SA_WINDOW		8

/**
 * struct steward_xact - a request, its retries and its response
 * @port: held until the transaction is freed
 * @done: called once for each successful submit, from a work item
 * @may_post: optional, and asked just before each try. Returns 0, an error for
 *	      @done, or -EINPROGRESS to hold the try until steward_xact_resume().
 * @context: the owner's
 * @timeout_ms: how long each try waits; 0 if no response is expected
 * @retries: further tries after silence, a busy status or a wrong response
 * @paced: bulk traffic, which waits for room in the port's window
 * @urgent: does not wait for the SA's window, since the port is about to go
 * @expect_len: a successful response with less attribute data is wrong
 * @timed_out: set by each try that meets silence; the owner clears it
 * @to: read only; it follows redirections
 * @request: the whole MAD, for a header field that prepare does not set
 * @result: for @done: 0; -ETIMEDOUT, silence; -EBUSY, still busy; -EREMOTEIO,
 *	    refused with @status; -EBADMSG, only wrong responses; -ELOOP, endless
 *	    redirection; -ENOKEY, redirected to a P_Key or Q_Key out of our reach;
 *	    -ECANCELED; -ENODEV, the port is dead; or the driver's error
 * @status: of the last response
 * @data: the response's attribute if @result is 0, until the next submit
 * @data_len: its length, over all segments
 */
struct steward_xact {
	struct steward_port *port;
	void (*done)(struct steward_xact *xact);
	int (*may_post)(struct steward_xact *xact);
	void *context;
	unsigned int timeout_ms;
	unsigned int retries;
	bool paced;
	bool urgent;
	size_t expect_len;
	bool timed_out;
	struct steward_addr to;
	struct ib_mad_hdr *request;

	int result;
	u16 status;
	const u8 *data;
	size_t data_len;
};

struct steward_xact_stats {
	u64 sent;	/* MADs posted, retries included */
	u64 retried;	/* tries after the first */
	/* Responses that were short, or for another source, attribute or modifier. */
	u64 wrong;
};

/* Returns ERR_PTR(-ENODEV) on a dead port. Free it once idle: it holds the port. */
struct steward_xact *steward_xact_alloc(struct steward_port *port,
					void (*done)(struct steward_xact *xact), void *context);
void steward_xact_free(struct steward_xact *xact);
void steward_xact_address(struct steward_xact *xact, const struct steward_addr *to);
/* Returns the zeroed attribute data; @len only matters on Omni-Path. */
u8 *steward_xact_prepare(struct steward_xact *xact, enum steward_class class, u8 method,
			 u16 attribute, u32 modifier, size_t len);
void steward_xact_set_key(struct steward_xact *xact, u64 key);
/* Posts the MAD, unless it has to wait for a window. On error @done is not called. */
int steward_xact_submit(struct steward_xact *xact);
/* The same, after a pause. */
int steward_xact_submit_in(struct steward_xact *xact, unsigned int ms);
void steward_xact_resume(struct steward_xact *xact);
/*
 * Does not wait: @done follows, with -ECANCELED unless the answer is already in.
 * A try that is held must still be resumed.
 */
void steward_xact_cancel(struct steward_xact *xact);
/* Bounds the later requests of an owner that is stopping but has work to finish. */
void steward_xact_hurry(struct steward_xact *xact);
/* The whole response, for its header or its segments; NULL unless @result is 0. */
struct ib_mad_recv_wc *steward_xact_response(struct steward_xact *xact);
/* Puts a failed @result into words, and returns it. */
int steward_xact_explain(int result, u16 status, struct steward_error *error);

int steward_xact_port_open(struct steward_port *port);
void steward_xact_port_kill(struct steward_port *port);
void steward_xact_port_close(struct steward_port *port);
const struct steward_xact_stats *steward_xact_port_stats(struct steward_port *port);

#endif
