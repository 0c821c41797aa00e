/* SPDX-License-Identifier: GPL-2.0-only */
/* What "cc get" and "cc set" share: a job on some nodes, reported node by node. */
#ifndef IBSTEWARD_CC_REPORT_H
#define IBSTEWARD_CC_REPORT_H

#include "request.h"

/**
 * struct cc_report - how to run and show one job
 * @run: cc_get() or cc_set()
 * @review: may change a result before it counts; optional
 * @show: puts a node that did not fail into the list that is open
 * @context: for @review
 */
struct cc_report {
	bool (*run)(const struct cc_request *request);
	void (*review)(struct cc_result *result, const void *context);
	void (*show)(const struct cc_result *result);
	const void *context;
};

/*
 * Completes @request with the ports that @names stand for, and reports them in
 * order. Among several, those of the wrong type for @request->attributes are
 * passed over. Returns the exit status.
 */
enum exit_status cc_report(const struct cc_report *report, struct cc_request *request,
			   const struct dest_names *names);

#endif
