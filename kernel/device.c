// SPDX-License-Identifier: GPL-2.0-only
/* The ib_client: builds each device's ports, and takes them down again. */
#include <linux/module.h>

#include "core/event.h"
#include "core/job.h"
#include "core/xact.h"
#include "device.h"
#include "features.h"
#include "sysfs/sysfs.h"

struct port_slot {
	struct steward_port *port;
	struct kobject *dir;
};

struct steward_device {
	struct kobject *dir;
	struct ib_event_handler events;
	u32 port_count;
	struct port_slot slots[];
};

/* Devices only seem to come and go while the module itself does. */
static void note_device(struct steward_device *sdev, enum ib_steward_node_event kind)
{
	u32 i;

	for (i = 0; THIS_MODULE->state == MODULE_STATE_LIVE && i < sdev->port_count; i++) {
		struct steward_port *port = sdev->slots[i].port;
		struct steward_node_event event = { .kind = kind, .guid = steward_port_guid(port) };

		steward_event_record_node(port, &event);
	}
}

static void device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct steward_device *sdev = container_of(handler, struct steward_device, events);
	u32 i;

	if (event->event == IB_EVENT_DEVICE_FATAL)
		note_device(sdev, IB_STEWARD_NODE_EVENT_DEVICE_FATAL);
	for (i = 0; i < sdev->port_count; i++) {
		struct steward_port *port = sdev->slots[i].port;

		if (event->event == IB_EVENT_DEVICE_FATAL || event->element.port_num == port->num)
			steward_features_event(port, event->event);
	}
}

/*
 * Nothing new can reach the port by now. What is still under way holds a
 * reference, and ends quickly once the port is dead; only then is the features'
 * state freed, and last the agents, whose send buffers are all back by then.
 */
static void port_destroy(struct steward_port *port)
{
	steward_features_leave(port);
	steward_xact_port_kill(port);
	steward_job_port_kill(port);
	steward_port_wait_unused(port);
	steward_features_remove(port);
	steward_xact_port_close(port);
	steward_port_free(port);
}

static struct steward_port *port_create(struct ib_device *device, u32 num)
{
	struct steward_port *port;
	int err;

	port = steward_port_alloc(device, num);
	if (!port)
		return ERR_PTR(-ENOMEM);

	err = steward_xact_port_open(port);
	if (err) {
		steward_port_free(port);
		return ERR_PTR(err);
	}

	err = steward_features_add(port);
	if (err) {
		port_destroy(port);
		return ERR_PTR(err);
	}
	return port;
}

static int device_add_ports(struct steward_device *sdev, struct ib_device *device)
{
	struct steward_port *port;
	struct kobject *dir;
	u32 num;

	sdev->dir = kobject_create_and_add("steward", &device->dev.kobj);
	if (!sdev->dir)
		return -ENOMEM;

	rdma_for_each_port(device, num) {
		port = port_create(device, num);
		if (IS_ERR(port))
			return PTR_ERR(port);

		dir = steward_sysfs_add_port(sdev->dir, port);
		if (IS_ERR(dir)) {
			port_destroy(port);
			return PTR_ERR(dir);
		}
		sdev->slots[sdev->port_count++] = (struct port_slot){ port, dir };
	}
	return 0;
}

static void device_free(struct steward_device *sdev)
{
	u32 i;

	for (i = 0; i < sdev->port_count; i++) {
		steward_port_unpublish(sdev->slots[i].port);
		steward_sysfs_remove_port(sdev->slots[i].dir);
	}
	for (i = 0; i < sdev->port_count; i++)
		port_destroy(sdev->slots[i].port);

	kobject_del(sdev->dir);
	kobject_put(sdev->dir);
	kfree(sdev);
}

static int device_add_one(struct ib_device *device)
{
	struct steward_device *sdev;
	int err = -ENOMEM;
	u32 i;

	sdev = kzalloc(struct_size(sdev, slots, device->phys_port_cnt), GFP_KERNEL);
	if (sdev)
		err = device_add_ports(sdev, device);
	if (err) {
		/* ib_core drops the error without a word. */
		ibdev_warn(device, KBUILD_MODNAME ": leaving the device out: %pe\n", ERR_PTR(err));
		if (sdev)
			device_free(sdev);
		return err;
	}

	note_device(sdev, IB_STEWARD_NODE_EVENT_DEVICE_ADDED);
	ib_set_client_data(device, &steward_client, sdev);
	INIT_IB_EVENT_HANDLER(&sdev->events, device, device_event);
	ib_register_event_handler(&sdev->events);
	for (i = 0; i < sdev->port_count; i++)
		steward_port_publish(sdev->slots[i].port);
	return 0;
}

static void device_remove_one(struct ib_device *device, void *client_data)
{
	struct steward_device *sdev = client_data;

	ib_unregister_event_handler(&sdev->events);
	note_device(sdev, IB_STEWARD_NODE_EVENT_DEVICE_REMOVED);
	device_free(sdev);
}

struct ib_client steward_client = {
	.name = KBUILD_MODNAME,
	.add = device_add_one,
	.remove = device_remove_one,
};
