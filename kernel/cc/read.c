// SPDX-License-Identifier: GPL-2.0-only
/* Reads a node's attributes, one after the other, each in as many MADs as it takes. */
#include "cc/step.h"

static steward_cc_step got_part;

static enum steward_cc_progress next_attribute(struct steward_cc_lane *lane)
{
	lane->attributes &= lane->attributes - 1;
	return steward_cc_read(lane);
}

static enum steward_cc_progress ask_part(struct steward_cc_lane *lane,
					 const struct steward_cc_format *format, unsigned int first,
					 unsigned int last)
{
	steward_cc_select(lane, format, first, last);
	return steward_cc_get(lane, got_part);
}

static unsigned int last_port(const struct steward_cc_lane *lane)
{
	if (lane->plan->options.switch_port != STEWARD_CC_ANY)
		return lane->plan->options.switch_port;
	return lane->outcome.node.ports ?: STEWARD_CC_MAX_PORT;
}

/* If it is not known how many there are, ask for no more than is needed to go on. */
static enum steward_cc_progress ask_ports(struct steward_cc_lane *lane,
					  const struct steward_cc_format *format,
					  unsigned int first)
{
	return ask_part(lane, format, first, lane->outcome.node.ports ? last_port(lane) : first);
}

static enum steward_cc_progress got_ports(struct steward_cc_lane *lane)
{
	struct steward_cc_span *span = &lane->patch.span;
	unsigned int next = span->first + span->count, last = last_port(lane);

	steward_cc_span_clip(span, last + 1 - span->first);
	if (!steward_cc_keep(lane, lane->xact->data))
		return STEWARD_CC_DONE;
	return next > last ? next_attribute(lane) : ask_ports(lane, span->format, next);
}

/* The first block's limit holds throughout, so that the result agrees with itself. */
static enum steward_cc_progress got_table(struct steward_cc_lane *lane)
{
	struct steward_cc_span *span = &lane->patch.span;
	unsigned int next = span->first + span->count;

	if (!span->first)
		lane->table_limit = steward_layout_get(span->format->head, lane->xact->data,
						       IB_STEWARD_A_CC_TABLE_LIMIT);
	if (lane->table_limit >= IB_STEWARD_MAX_CC_TABLE)
		return steward_cc_fail(lane, BAD_RESPONSE, "no table can have the node's limit, %u",
				       lane->table_limit);

	steward_cc_span_clip(span, lane->table_limit + 1 - span->first);
	if (!steward_cc_keep(lane, lane->xact->data))
		return STEWARD_CC_DONE;
	if (next > lane->table_limit)
		return next_attribute(lane);
	return ask_part(lane, span->format, next, lane->table_limit);
}

/* On InfiniBand both logs are one attribute, and only the answer tells which it is. */
static enum steward_cc_progress got_log(struct steward_cc_lane *lane)
{
	const struct steward_cc_format *format = lane->patch.span.format;
	enum steward_wire wire = lane->plan->port->wire;
	size_t lead = format->lead;
	size_t len = lane->xact->data_len + lead;
	const u8 *data = lane->xact->data - lead;
	unsigned int type = steward_layout_get(format->head, data, IB_STEWARD_A_CC_LOG_TYPE);
	u8 *copy;

	format = steward_cc_log_format(wire, type);
	if (!format || format->id != lane->patch.span.format->id)
		return steward_cc_fail(lane, BAD_RESPONSE, "the log is of the unknown type %u",
				       type);

	steward_cc_select(lane, format, 0, 0);
	steward_cc_span_clip(&lane->patch.span, (len - format->head->size) / format->item->size);
	copy = steward_cc_keep(lane, data);
	if (!copy)
		return STEWARD_CC_DONE;
	if (format->normalize)
		format->normalize(copy, lane->patch.span.count);
	return next_attribute(lane);
}

static bool is_end_of_ports(const struct steward_cc_lane *lane)
{
	const struct steward_cc_span *span = &lane->patch.span;

	return span->format->attr->id == IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT && span->first &&
	       lane->xact->result == -EREMOTEIO && !lane->outcome.node.ports &&
	       lane->plan->options.switch_port == STEWARD_CC_ANY;
}

static enum steward_cc_progress got_part(struct steward_cc_lane *lane)
{
	if (is_end_of_ports(lane))
		return next_attribute(lane);
	if (steward_cc_unsupported(lane) && lane->plan->options.by_type && lane->answered &&
	    !lane->patch.span.first)
		return next_attribute(lane);
	if (lane->xact->result)
		return steward_cc_fail_xact(lane);

	lane->answered = true;
	switch (lane->patch.span.format->attr->id) {
	case IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT:
		return got_ports(lane);
	case IB_STEWARD_CC_ATTRIBUTE_TABLE:
		return got_table(lane);
	case IB_STEWARD_CC_ATTRIBUTE_LOG:
		return got_log(lane);
	default:
		return steward_cc_keep(lane, lane->xact->data) ? next_attribute(lane) :
								 STEWARD_CC_DONE;
	}
}

enum steward_cc_progress steward_cc_read(struct steward_cc_lane *lane)
{
	enum steward_wire wire = lane->plan->port->wire;
	u32 port = lane->plan->options.switch_port;
	const struct steward_cc_format *format;

	if (!lane->attributes)
		return STEWARD_CC_DONE;

	format = steward_cc_format(wire, __ffs(lane->attributes));
	if (format->attr->id == IB_STEWARD_CC_ATTRIBUTE_SWITCH_PORT)
		return ask_ports(lane, format, port == STEWARD_CC_ANY ? 0 : port);
	if (format->attr->id == IB_STEWARD_CC_ATTRIBUTE_LOG && steward_cc_is_switch(lane))
		format = steward_cc_log_format(wire, STEWARD_CC_LOG_SWITCH);
	return ask_part(lane, format, 0, 0);
}
