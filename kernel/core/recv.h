/* SPDX-License-Identifier: GPL-2.0-only */
/* A MAD as ib_mad hands it over, be it a response or another node's request. */
#ifndef STEWARD_CORE_RECV_H
#define STEWARD_CORE_RECV_H

#include <rdma/ib_mad.h>

/*
 * How much of a single segment arrived: on InfiniBand, mad_len is 256 however
 * little did. Only valid inside the receive handler.
 */
static inline size_t steward_recv_len(const struct ib_mad_recv_wc *recv)
{
	return max_t(size_t, recv->wc->byte_len, sizeof(struct ib_grh)) - sizeof(struct ib_grh);
}

/* A response echoes its request's key, a notice may hold one, and a table of the SA many. */
static inline void steward_recv_free(struct ib_mad_recv_wc *recv)
{
	struct ib_mad_recv_buf *segment;

	list_for_each_entry(segment, &recv->rmpp_list, list)
		memzero_explicit(segment->mad, sizeof(struct ib_mad));
	ib_free_recv_mad(recv);
}

#endif
