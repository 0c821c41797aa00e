// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "kernel/schema/port.h"
#include "ports.h"
#include "userspace/lib/print.h"

#define VPD_MAX_SIZE	32768
#define VPD_MANAGEMENT	"SMDL=SW_MNG"

static struct port *ports;
static size_t port_count;
static bool device_seen;

bool ports_narrowed(void)
{
	return options.device || options.port >= 0;
}

bool port_is_selected(const char *device, u32 num)
{
	return (!options.device || !strcmp(options.device, device)) &&
	       (options.port < 0 || options.port == num);
}

int port_compare(const void *a, const void *b)
{
	const struct port *first = a, *second = b;

	return strverscmp(first->device, second->device) ?:
	       compare_numbers(first->num, second->num);
}

void port_print_name(const struct port *port)
{
	print_string("device", port->device);
	print_uint("port", port->num);
}

bool port_is_management(const struct port *port)
{
	char *path = format("/sys/class/infiniband/%s/device/vpd", port->device);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	static char vpd[VPD_MAX_SIZE];
	size_t len = 0;
	ssize_t got;

	free(path);
	if (fd < 0)
		return false;
	while ((got = read(fd, vpd + len, sizeof(vpd) - len)) > 0)
		len += got;
	close(fd);
	return memmem(vpd, len, VPD_MANAGEMENT, strlen(VPD_MANAGEMENT));
}

static void read_abilities(struct nlattr *attrs, struct port *port)
{
	struct nlattr *attr;
	int left;
	u32 id;

	nla_for_each_nested(attr, attrs, left) {
		if (nla_type(attr) != IB_STEWARD_A_PORT_ABILITY)
			continue;
		id = attr_u32(attr, IB_STEWARD_A_ABILITY_ID);
		if (id >= ABILITIES)
			continue;
		port->abilities[id].error = attr_u32(attr, IB_STEWARD_A_ABILITY_ERROR);
		port->abilities[id].reason =
			format("%s", attr_string(attr, IB_STEWARD_A_ABILITY_REASON) ?: "");
	}
}

static void read_port(struct nlattr *attrs, void *context __maybe_unused)
{
	const char *device = attr_string(attrs, IB_STEWARD_A_PORT_DEVICE);
	u32 num = attr_u32(attrs, IB_STEWARD_A_PORT_PORT);
	struct port *port;

	device_seen |= !options.device || !strcmp(options.device, device);
	if (!port_is_selected(device, num))
		return;

	ports = array_grow(ports, port_count, sizeof(*ports));
	port = &ports[port_count++];
	*port = (struct port){
		.dev_index = attr_u32(attrs, IB_STEWARD_A_PORT_DEV_INDEX),
		.device = format("%s", device),
		.num = num,
		.kind = attr_u32(attrs, IB_STEWARD_A_PORT_KIND),
	};
	port->wire = steward_wire_of(port->kind);
	attr_record(attr_find(attrs, IB_STEWARD_A_PORT_LINK), &steward_link_schema, &port->link);
	attr_record(attr_find(attrs, IB_STEWARD_A_PORT_MADS), &steward_mads_schema, &port->mads);
	read_abilities(attrs, port);
}

const struct port *ports_selected(size_t *count)
{
	if (!ports) {
		request_send(request_new_dump(IB_STEWARD_CMD_PORT_GET), read_port, NULL);
		if (ports)
			qsort(ports, port_count, sizeof(*ports), port_compare);
	}
	*count = port_count;
	if (ports)
		return ports;

	if (!device_seen && options.device)
		die(STATUS_FAILED, "there is no RDMA device named %s", options.device);
	if (!device_seen)
		die(STATUS_FAILED, "there is no RDMA device");
	if (options.device)
		die(STATUS_FAILED, "%s has no port %ld", options.device, options.port);
	die(STATUS_FAILED, "no RDMA device has a port %ld", options.port);
}

const struct port *port_of_reply(struct nlattr *attrs)
{
	size_t i;

	for (i = 0; i < port_count; i++) {
		if (ports[i].dev_index == attr_u32(attrs, IB_STEWARD_A_PORT_DEV_INDEX) &&
		    ports[i].num == attr_u32(attrs, IB_STEWARD_A_PORT_PORT))
			return &ports[i];
	}
	return NULL;
}

/* Higher is better. RoCE comes last, since only a GID can be reached through it. */
static int fitness(const struct port *port, enum ib_steward_ability ability)
{
	u32 error = port->abilities[ability].error;

	if (error == EOPNOTSUPP)
		return 0;
	return (error ? 1 : 3) + (port->kind != IB_STEWARD_PORT_KIND_ROCE);
}

static const struct port *fittest(enum ib_steward_ability ability)
{
	const struct port *best;
	size_t count, i;

	best = ports_selected(&count);
	for (i = 1; i < count; i++) {
		if (fitness(&ports[i], ability) > fitness(best, ability))
			best = &ports[i];
	}
	return best;
}

static __noreturn void die_unable(const struct port *port, enum ib_steward_ability ability)
{
	die(STATUS_FAILED, "%s/%u: %s%s", port->device, port->num, port->abilities[ability].reason,
	    port_count > 1 ? ", and no other port can; see 'ibsteward port show'" : "");
}

const struct port *port_choose(enum ib_steward_ability ability)
{
	const struct port *port = fittest(ability);

	if (port->abilities[ability].error)
		die_unable(port, ability);
	return port;
}

const struct port *port_choose_even_down(enum ib_steward_ability ability)
{
	const struct port *port = fittest(ability);

	if (!fitness(port, ability))
		die_unable(port, ability);
	return port;
}

struct nl_msg *port_request(u8 cmd, const struct port *port)
{
	struct nl_msg *msg = request_new(cmd);

	request_put_u32(msg, IB_STEWARD_A_PORT_DEV_INDEX, port->dev_index);
	request_put_u32(msg, IB_STEWARD_A_PORT_PORT, port->num);
	return msg;
}
