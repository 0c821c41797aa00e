// SPDX-License-Identifier: GPL-2.0-only
#include "lookup.h"
#include "sa.h"
#include "mad/sa.h"

struct lookup_job {
	struct steward_job job;
	struct steward_lookup question;
	const struct steward_layout *layout;
	struct steward_addr sa;
	struct steward_xact *xact;
};

static struct lookup_job *to_lookup(struct steward_job *job)
{
	return container_of(job, struct lookup_job, job);
}

static int report_record(const u8 *wire, void *context)
{
	struct steward_lookup_result *result;
	struct lookup_job *lookup = context;

	result = steward_result_alloc(struct_size(result, wire, lookup->layout->size));
	if (!result)
		return -ENOMEM;

	result->layout = lookup->layout;
	memcpy(result->wire, wire, lookup->layout->size);
	steward_job_report(&lookup->job, &result->head);
	return 0;
}

static void finish(struct lookup_job *lookup, int err)
{
	const struct steward_lookup *question = &lookup->question;
	struct steward_xact *xact = lookup->xact;
	struct steward_error error, cause;

	if (err == -ENOENT && question->guid) {
		steward_error_set(&error, "the SA knows no port with GUID 0x%016llx",
				  question->guid);
	} else if (err == -ENOENT) {
		steward_error_set(&error, "the SA knows no port with LID %u", question->lid);
	} else if (err && !(xact && steward_sa_absent(xact, &error))) {
		steward_xact_explain(err, xact ? xact->status : 0, &cause);
		steward_error_set(&error, "asking the SA at LID %u: %s", lookup->sa.lid,
				  cause.text);
	}

	steward_xact_free(xact);
	lookup->xact = NULL;
	steward_job_finish(&lookup->job, err, &error);
}

static void answered(struct steward_xact *xact)
{
	struct lookup_job *lookup = xact->context;
	int err;

	if (lookup->question.class_port_info)
		err = xact->result ?: report_record(xact->data, lookup);
	else
		err = steward_sa_read_nodes(xact, report_record, lookup);
	finish(lookup, err);
}

static int ask(struct lookup_job *lookup)
{
	const struct steward_lookup *question = &lookup->question;
	struct steward_xact *xact;

	xact = steward_xact_alloc(lookup->job.port, answered, lookup);
	if (IS_ERR(xact))
		return PTR_ERR(xact);

	lookup->xact = xact;
	xact->timeout_ms = question->timeout_ms;
	xact->retries = question->retries;
	steward_xact_address(xact, &lookup->sa);
	if (question->class_port_info)
		steward_sa_prepare_class_port_info(xact);
	else if (question->lid || question->guid)
		steward_sa_prepare_node(xact, question->lid, question->guid);
	else
		steward_sa_prepare_nodes(xact);
	return steward_xact_submit(xact);
}

static void lookup_run(struct steward_job *job)
{
	struct lookup_job *lookup = to_lookup(job);
	int err = lookup->xact ? 0 : ask(lookup);

	if (err)
		finish(lookup, err);
}

static void lookup_cancel(struct steward_job *job)
{
	struct lookup_job *lookup = to_lookup(job);

	if (lookup->xact)
		steward_xact_cancel(lookup->xact);
	else
		finish(lookup, -ECANCELED);
}

static void lookup_free(struct steward_job *job)
{
	kfree(to_lookup(job));
}

static const struct steward_job_ops lookup_ops = {
	.run = lookup_run,
	.cancel = lookup_cancel,
	.free = lookup_free,
};

static int check_question(struct steward_port *port, const struct steward_lookup *question,
			  struct steward_addr *sa, struct steward_error *error)
{
	struct steward_link link;

	if (question->lid > steward_wire_max_lid(port->wire))
		return steward_fail(error, -ERANGE, "lid %u is too large: the limit is %u",
				    question->lid, steward_wire_max_lid(port->wire));
	if (question->class_port_info && (question->lid || question->guid))
		return steward_fail(error, -EINVAL, "the SA's ClassPortInfo takes no lid or guid");
	if (question->lid && question->guid)
		return steward_fail(error, -EINVAL, "give a lid or a guid, not both");
	return steward_port_query(port, &link, error) ?: steward_addr_sa(port, &link, sa, error);
}

struct steward_job *steward_lookup_job(struct steward_port *port,
				       const struct steward_lookup *question,
				       struct steward_error *error)
{
	struct lookup_job *lookup;
	struct steward_addr sa;
	int err;

	err = check_question(port, question, &sa, error);
	if (err)
		return ERR_PTR(err);

	lookup = kzalloc(sizeof(*lookup), GFP_KERNEL);
	if (!lookup)
		return ERR_PTR(-ENOMEM);

	steward_job_init(&lookup->job, &lookup_ops, port, 0);
	lookup->question = *question;
	lookup->sa = sa;
	lookup->layout = question->class_port_info ? &steward_class_port_info_layouts[port->wire] :
						     &steward_node_records[port->wire].layout;
	return &lookup->job;
}
