// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "core/event.h"
#include "device.h"
#include "features.h"
#include "netlink/netlink.h"
#include "sysfs/sysfs.h"

static int __init steward_init(void)
{
	int err;

	steward_sysfs_watch_init();
	err = steward_work_init();
	if (err)
		return err;
	err = steward_event_init();
	if (err)
		goto exit_work;
	err = steward_features_init();
	if (err)
		goto exit_events;
	err = ib_register_client(&steward_client);
	if (err)
		goto exit_features;
	/* Last, so that a client that finds the family finds every port. */
	err = steward_nl_init();
	if (err)
		goto unregister_client;
	return 0;

unregister_client:
	ib_unregister_client(&steward_client);
exit_features:
	steward_features_exit();
exit_events:
	steward_event_exit();
exit_work:
	steward_work_exit();
	return err;
}

static void __exit steward_exit(void)
{
	/* Before the family, so that listeners still get the last events. */
	ib_unregister_client(&steward_client);
	steward_nl_exit();
	steward_job_exit();
	/* A job's work may still hold the last reference to it. */
	flush_workqueue(steward_wq);
	steward_features_exit();
	steward_event_exit();
	steward_work_exit();
}

module_init(steward_init);
module_exit(steward_exit);

MODULE_DESCRIPTION("InfiniBand and Omni-Path traps, link watch, notices and congestion control");
MODULE_LICENSE("GPL");
MODULE_VERSION(STEWARD_VERSION);
