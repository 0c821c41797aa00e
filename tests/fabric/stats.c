// SPDX-License-Identifier: GPL-2.0-only
/* Counts of MADs by class and method. */
#include <rdma/ib_sa.h>

#include "softfab.h"

const char * const sf_class_names[] = { "all", "sm", "sa", "pm", "cc", "other", NULL };

static const char * const method_names[SF_METHODS] = {
	"get", "set", "trap", "report", "repress", "resp", "report_resp", "get_table", "other",
};

enum sf_class sf_class_of(const struct sf_packet *pkt)
{
	switch (sf_hdr(pkt)->mgmt_class) {
	case IB_MGMT_CLASS_CONG_MGMT:
		return SF_CC;
	case IB_MGMT_CLASS_SUBN_LID_ROUTED:
	case IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE:
		if (sf_is_stl(pkt) && sf_attr(pkt) >= SF_OPA_CC_FIRST &&
		    sf_attr(pkt) <= SF_OPA_CC_LAST)
			return SF_CC;
		return SF_SM;
	case IB_MGMT_CLASS_SUBN_ADM:
		return SF_SA;
	case IB_MGMT_CLASS_PERF_MGMT:
		return SF_PM;
	default:
		return SF_OTHER;
	}
}

bool sf_class_matches(u32 class, const struct sf_packet *pkt)
{
	return class == SF_ANY || class == sf_class_of(pkt);
}

static enum sf_method method_of(const struct sf_packet *pkt)
{
	switch (sf_hdr(pkt)->method) {
	case IB_MGMT_METHOD_GET:
		return SF_GET;
	case IB_MGMT_METHOD_SET:
		return SF_SET;
	case IB_SA_METHOD_GET_TABLE:	/* which the acknowledgements of a table have too */
		return ((struct ib_rmpp_mad *)pkt->mad)->rmpp_hdr.rmpp_type ? SF_OTHER_METHOD :
									      SF_GET_TABLE;
	case IB_MGMT_METHOD_TRAP:
		return SF_TRAP;
	case IB_MGMT_METHOD_REPORT:
		return SF_REPORT;
	case IB_MGMT_METHOD_TRAP_REPRESS:
		return SF_REPRESS;
	case IB_MGMT_METHOD_GET_RESP:
		return SF_RESP;
	case IB_MGMT_METHOD_REPORT_RESP:
		return SF_REPORT_RESP;
	default:
		return SF_OTHER_METHOD;
	}
}

void sf_stats_sent(const struct sf_packet *pkt)
{
	enum sf_method method = method_of(pkt);
	enum sf_class class = sf_class_of(pkt);

	sf_fabric.mads++;
	sf_fabric.sent.n[class][method]++;
	pkt->from->end->tx.n[class][method]++;
	if (class != SF_CC)
		return;
	sf_fabric.cc_last_ns = ktime_get_ns();
	if (!sf_fabric.cc_first_ns)
		sf_fabric.cc_first_ns = sf_fabric.cc_last_ns;
}

void sf_stats_received(const struct sf_packet *pkt)
{
	pkt->to->end->rx.n[sf_class_of(pkt)][method_of(pkt)]++;
}

/* @name is CLASS or CLASS.METHOD. */
int sf_stats_read(const struct sf_counts *counts, const char *name, u64 *sum)
{
	char copy[2 * SF_NAME_LEN], *rest = copy;
	int class, method = 0, c, m;

	strscpy(copy, name, sizeof(copy));
	class = match_string(sf_class_names, -1, strsep(&rest, "."));
	if (rest)
		method = match_string(method_names, SF_METHODS, rest);
	if (class < 0 || method < 0)
		return -ENOENT;
	*sum = 0;
	for (c = 0; c < SF_CLASSES; c++)
		for (m = 0; m < SF_METHODS; m++)
			if ((class == SF_ANY || class == c) && (!rest || method == m))
				*sum += counts->n[c][m];
	return 0;
}

static int reset_end(struct sf_port *port, void *unused)
{
	memset(&port->end->counts, 0, sizeof(port->end->counts));
	return 0;
}

void sf_stats_reset(void)
{
	sf_fabric.sent = (struct sf_counts){};
	memset(&sf_fabric.counts, 0, sizeof(sf_fabric.counts));
	sf_each_end(reset_end, NULL);
}
