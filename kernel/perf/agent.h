/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one reader of performance agents, for sweeps and for the far-end watch.
 * It says what to ask next and what the answers mean. Its caller owns the
 * transaction, addresses it and submits it:
 *
 *	steward_perf_begin(reader, ...);
 *	while (steward_perf_next(reader, xact))
 *		submit xact, and go on from its callback;
 */
#ifndef STEWARD_PERF_AGENT_H
#define STEWARD_PERF_AGENT_H

#include "core/xact.h"
#include "mad/perf.h"

/* What an agent can do. Keep it between readings, or zero it to have it asked again. */
struct steward_perf_agent {
	bool known;
	u32 capabilities;
};

/* In the order in which they are put. */
enum steward_perf_question {
	STEWARD_ASK_NOTHING,
	STEWARD_ASK_CAPABILITIES,
	STEWARD_ASK_EXTENDED,
	STEWARD_ASK_COUNTERS,
	STEWARD_ASK_FEC,
	STEWARD_PERF_QUESTIONS
};

struct steward_perf_reader {
	struct steward_perf_agent *agent;
	u8 port;
	u16 speed;
	u32 counters;
	enum steward_perf_question asked;

	/* Each counter in its widest form. */
	struct steward_perf_reading reading;
	u64 time_ns;
	/* The transaction's result, if the error counters did not come. */
	int err;
};

/*
 * @counters is the mask of those that are wanted; others may come with them.
 * @speed is the link's, or 0, and tells whether it has FEC counters.
 * %STEWARD_PERF_ALL_PORTS gives -EOPNOTSUPP unless the agent's sums can be trusted.
 */
static inline void steward_perf_begin(struct steward_perf_reader *reader,
				      struct steward_perf_agent *agent, u8 port, u16 speed,
				      u32 counters)
{
	*reader = (struct steward_perf_reader){
		.agent = agent,
		.port = port,
		.speed = speed,
		.counters = counters,
	};
}

/* Takes the answer to the last Get, if any. Returns true if it has prepared another. */
bool steward_perf_next(struct steward_perf_reader *reader, struct steward_xact *xact);

/* An agent that refuses one Get may still answer the next. Any other failure ends a reading. */
static inline bool steward_perf_is_out_of_reach(const struct steward_xact *xact)
{
	return xact->result && xact->result != -EREMOTEIO;
}

/* Returns the attribute's data, with the port filled in. */
u8 *steward_perf_prepare(struct steward_xact *xact, u8 method,
			 enum steward_perf_attribute attribute, u8 port);
/* The Set that clears these error counters of PortCounters, and no others. */
void steward_perf_prepare_clear(struct steward_xact *xact, u8 port, u32 counters);

#endif
