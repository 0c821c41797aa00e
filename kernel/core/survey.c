// SPDX-License-Identifier: GPL-2.0-only
/*
 * Routing engines such as torus-2QoS, LASH and DFSSSP choose an SL for each pair
 * of ports, and so may a QoS policy or a partition. No sample could rule that out,
 * but they all need QoS, which the SA declares. Without it, the subnet manager may
 * still have an SL that no path has, and a few paths show that.
 */
#include "survey.h"

#define SA_CAP2_QOS_SUPPORTED	BIT(1)

static void end_survey(struct steward_survey *survey)
{
	steward_xact_free(survey->xact);
	survey->xact = NULL;
	survey->done(survey);
}

static void got_path(struct steward_xact *xact);

static void sample_next(struct steward_survey *survey)
{
	struct steward_xact *xact = survey->xact;

	if (survey->needs_paths || survey->cancelled || !survey->lid_count ||
	    xact->result == -ETIMEDOUT) {
		end_survey(survey);
		return;
	}

	steward_sa_prepare_path(xact, survey->link, NULL, survey->lids[--survey->lid_count],
				survey->pkey);
	steward_xact_set_key(xact, survey->key);
	xact->done = got_path;
	if (steward_xact_submit(xact))
		end_survey(survey);
}

static void got_path(struct steward_xact *xact)
{
	struct steward_survey *survey = xact->context;
	struct steward_addr path;

	if (!steward_sa_read_path(xact, &path))
		survey->needs_paths = path.sl != survey->link->attr.sm_sl;
	sample_next(survey);
}

static void got_class_port_info(struct steward_xact *xact)
{
	const struct steward_layout *layout = &steward_class_port_info_layouts[STEWARD_WIRE_IB];
	struct steward_survey *survey = xact->context;

	if (!xact->result)
		survey->needs_paths = SA_CAP2_QOS_SUPPORTED &
			steward_layout_get(layout, xact->data,
					   IB_STEWARD_A_CLASS_PORT_INFO_CAPABILITY_MASK2);
	sample_next(survey);
}

void steward_survey_start(struct steward_survey *survey, struct steward_port *port,
			  const struct steward_addr *sa, unsigned int timeout_ms)
{
	struct steward_xact *xact = steward_xact_alloc(port, got_class_port_info, survey);

	if (IS_ERR(xact))
		return;

	xact->timeout_ms = timeout_ms;
	steward_xact_address(xact, sa);
	steward_sa_prepare_class_port_info(xact);
	if (steward_xact_submit(xact))
		steward_xact_free(xact);
	else
		survey->xact = xact;
}

void steward_survey_cancel(struct steward_survey *survey)
{
	survey->cancelled = true;
	if (survey->xact)
		steward_xact_cancel(survey->xact);
}
