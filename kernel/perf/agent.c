// SPDX-License-Identifier: GPL-2.0-only
#include "agent.h"

#define TRAFFIC		(BIT(STEWARD_PERF_XMIT_DATA) | BIT(STEWARD_PERF_RECEIVE_DATA))

static const struct {
	enum steward_perf_attribute attribute;
	/* What an agent lacks after all, if it does not know the attribute. */
	u32 capabilities;
} questions[STEWARD_PERF_QUESTIONS] = {
	[STEWARD_ASK_CAPABILITIES]	= { STEWARD_PERF_CLASS_PORT_INFO },
	[STEWARD_ASK_EXTENDED]		= { STEWARD_PERF_PORT_COUNTERS_EXT,
					    STEWARD_PERF_CAP_EXT_TRAFFIC },
	[STEWARD_ASK_COUNTERS]		= { STEWARD_PERF_PORT_COUNTERS },
	[STEWARD_ASK_FEC]		= { STEWARD_PERF_EXTENDED_SPEEDS, STEWARD_PERF_CAP_RS_FEC },
};

u8 *steward_perf_prepare(struct steward_xact *xact, u8 method,
			 enum steward_perf_attribute attribute, u8 port)
{
	u8 *data = steward_xact_prepare(xact, STEWARD_CLASS_PERF, method, attribute, 0, 0);

	if (attribute != STEWARD_PERF_CLASS_PORT_INFO)
		steward_perf_select(data, port);
	return data;
}

void steward_perf_prepare_clear(struct steward_xact *xact, u8 port, u32 counters)
{
	u8 *data = steward_perf_prepare(xact, IB_MGMT_METHOD_SET, STEWARD_PERF_PORT_COUNTERS, port);

	steward_perf_select_counters(data, counters & STEWARD_PERF_ERRORS);
}

static bool has_errors(const struct steward_perf_reader *reader)
{
	return reader->reading.bits[STEWARD_PERF_SYMBOL_ERRORS];
}

static bool has_wide_errors(u32 capabilities)
{
	return steward_perf_error_attribute(capabilities) == STEWARD_PERF_PORT_COUNTERS_EXT;
}

static bool is_worth_asking(const struct steward_perf_reader *reader)
{
	u32 capabilities = reader->agent->capabilities;
	bool sums = reader->port == STEWARD_PERF_ALL_PORTS;

	switch (reader->asked) {
	case STEWARD_ASK_CAPABILITIES:
		return !reader->agent->known;
	case STEWARD_ASK_EXTENDED:
		if (sums)
			return has_wide_errors(capabilities) &&
			       (capabilities & STEWARD_PERF_CAP_ALL_PORTS);
		return has_wide_errors(capabilities) ||
		       ((reader->counters & TRAFFIC) &&
			(capabilities & STEWARD_PERF_CAP_EXT_TRAFFIC));
	case STEWARD_ASK_COUNTERS:
		/* An SX6036 has summed two full 16-bit counters to zero. */
		return !has_errors(reader) && !sums;
	default:
		return has_errors(reader) &&
		       (reader->counters & BIT(STEWARD_PERF_FEC_UNCORRECTABLE)) &&
		       steward_perf_has_fec(capabilities, reader->speed);
	}
}

static void take_answer(struct steward_perf_reader *reader, const struct steward_xact *xact)
{
	struct steward_perf_agent *agent = reader->agent;

	switch (reader->asked) {
	case STEWARD_ASK_CAPABILITIES:
		agent->capabilities = steward_perf_capabilities(xact->data);
		agent->known = true;
		break;
	case STEWARD_ASK_FEC:
		steward_perf_decode_fec(reader->speed, xact->data, &reader->reading);
		break;
	default:
		steward_perf_decode(questions[reader->asked].attribute, agent->capabilities,
				    xact->data, &reader->reading);
		reader->time_ns = ktime_get_ns();
	}
}

/* The refusal of one port says nothing about the others. Sums must be whole. */
static void take_refusal(struct steward_perf_reader *reader, u16 status)
{
	struct steward_perf_agent *agent = reader->agent;

	if (reader->asked == STEWARD_ASK_CAPABILITIES)
		*agent = (struct steward_perf_agent){ .known = true };
	else if (reader->port == STEWARD_PERF_ALL_PORTS)
		reader->reading = (struct steward_perf_reading){};
	else if ((status & STEWARD_STATUS_CODE) == IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB)
		agent->capabilities &= ~questions[reader->asked].capabilities;
}

bool steward_perf_next(struct steward_perf_reader *reader, struct steward_xact *xact)
{
	int result = reader->asked ? xact->result : 0;

	if (result == -EREMOTEIO)
		take_refusal(reader, xact->status);
	else if (result)
		goto done;
	else if (reader->asked)
		take_answer(reader, xact);

	while (++reader->asked < STEWARD_PERF_QUESTIONS) {
		if (is_worth_asking(reader)) {
			steward_perf_prepare(xact, IB_MGMT_METHOD_GET,
					     questions[reader->asked].attribute, reader->port);
			return true;
		}
	}
done:
	if (!has_errors(reader))
		reader->err = result ?: -EOPNOTSUPP;
	return false;
}
