// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "kernel/schema/cc.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "kernel/schema/port.h"
#include "ports.h"
#include "userspace/lib/print.h"

#define SYSFS_DEVICES	"/sys/class/infiniband/"
#define PCI_MELLANOX	0x15b3
#define VPD_MAX_SIZE	32768
#define VPD_MANAGEMENT	"SMDL=SW_MNG"
#define PKEY_DEFAULT_FULL 0xffff

/* Those that are selected come first. */
static struct port *ports;
static size_t port_count, selected_count;
static struct selector wanted;

bool ports_narrowed(void)
{
	return options.device || options.port >= 0;
}

const struct selector *ports_wanted(void)
{
	char *num = options.port < 0 ? NULL : format("%ld", options.port);
	struct steward_error error;

	if (!wanted.count)
		die_if_refused(selector_parse(&wanted, options.device, num, &error), &error);
	free(num);
	return &wanted;
}

void ports_want(int argc, char **argv)
{
	struct steward_error error;

	if (argc && ports_narrowed())
		die_usage("name ports either with -C and -P or as arguments, not both");
	for (int i = 0; i < argc; i++) {
		die_if_refused(selector_parse(&wanted, argv[i], NULL, &error), &error);
		options.device = argv[i];
	}
}

bool port_is_selected(const char *device, u32 num)
{
	const struct port *port;

	array_for_each(port, ports, selected_count) {
		if (port->num == num && !strcmp(port->device, device))
			return true;
	}
	return selector_matches(ports_wanted(),
				&(struct port){ .device = (char *)device, .num = num });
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

/* Returns the length, which is 0 if the file cannot be read, and adds a NUL. */
static size_t read_sysfs(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t len = 0;
	ssize_t got;

	if (fd >= 0) {
		while ((got = read(fd, text + len, size - 1 - len)) > 0)
			len += got;
		close(fd);
	}
	text[len] = '\0';
	return len;
}

/* Frees @path. Returns -1 if the file cannot be read. */
static long read_sysfs_number(char *path)
{
	char text[32];
	size_t len = read_sysfs(path, text, sizeof(text));

	free(path);
	return len ? strtol(text, NULL, 0) : -1;
}

/* Only some of the adapter's functions carry the mark, so those of its whole slot are read. */
static bool slot_is_marked(const char *function)
{
	static char vpd[VPD_MAX_SIZE + 1];
	bool marked = false;
	char *pattern;
	glob_t found;

	pattern = format("%.*s[0-7]/vpd", (int)strlen(function) - 1, function);
	if (!glob(pattern, 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc && !marked; i++)
			marked = memmem(vpd, read_sysfs(found.gl_pathv[i], vpd, sizeof(vpd)),
					VPD_MANAGEMENT, strlen(VPD_MANAGEMENT));
		globfree(&found);
	}
	free(pattern);
	return marked;
}

bool port_is_management(const struct port *port)
{
	char *link = format(SYSFS_DEVICES "%s/device", port->device);
	char *function = realpath(link, NULL);
	/* Other vendors' VPD is left alone: some adapters hang when it is read. */
	bool marked = function && read_sysfs_number(format("%s/vendor", link)) == PCI_MELLANOX &&
		      slot_is_marked(function);

	free(function);
	free(link);
	return marked;
}

bool port_is_eligible(const struct port *port)
{
	return selector_names(ports_wanted(), port, false) || !port_is_management(port);
}

u64 port_read_identity(const struct port *port, char *description, size_t size)
{
	char *path = format(SYSFS_DEVICES "%s/node_desc", port->device);
	char text[sizeof("0002:c903:00a1:b2c0\n")];
	u64 guid = 0;

	read_sysfs(path, description, size);
	description[strcspn(description, "\n")] = '\0';
	free(path);

	path = format(SYSFS_DEVICES "%s/node_guid", port->device);
	read_sysfs(path, text, sizeof(text));
	free(path);
	for (const char *digit = text; *digit; digit++) {
		if (isxdigit((u8)*digit))
			guid = guid << 4 | hex_to_bin(*digit);
	}
	return guid;
}

bool port_read_pkey(const struct port *port, unsigned int index, u16 *pkey)
{
	long value = read_sysfs_number(format(SYSFS_DEVICES "%s/ports/%u/pkeys/%u", port->device,
					      port->num, index));

	*pkey = value;
	return value >= 0;
}

bool port_is_limited_member(const struct port *port)
{
	unsigned int index;
	u16 pkey;

	for (index = 0; port_read_pkey(port, index, &pkey); index++) {
		if (pkey == PKEY_DEFAULT_FULL)
			return false;
	}
	return index;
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
		free(port->abilities[id].reason);
		port->abilities[id].reason =
			format("%s", attr_string(attr, IB_STEWARD_A_ABILITY_REASON) ?: "");
	}
}

static struct port *find_port(struct nlattr *attrs, size_t count)
{
	struct port *port;

	array_for_each(port, ports, count) {
		if (port->dev_index == attr_u32(attrs, IB_STEWARD_A_PORT_DEV_INDEX) &&
		    port->num == attr_u32(attrs, IB_STEWARD_A_PORT_PORT))
			return port;
	}
	return NULL;
}

const struct port *port_of_reply(struct nlattr *attrs)
{
	return find_port(attrs, selected_count);
}

static void take_reply(struct nlattr *attrs, void *context)
{
	const struct port_source *source = context;
	struct port *port = find_port(attrs, port_count);

	/* Once a port is selected, callers hold pointers into the list. */
	if (!port && !selected_count && source->kind_attr) {
		ports = array_grow(ports, port_count, sizeof(*ports));
		port = &ports[port_count++];
		*port = (struct port){
			.dev_index = attr_u32(attrs, IB_STEWARD_A_PORT_DEV_INDEX),
			.device = format("%s", attr_string(attrs, IB_STEWARD_A_PORT_DEVICE) ?: ""),
			.num = attr_u32(attrs, IB_STEWARD_A_PORT_PORT),
			.kind = attr_u32(attrs, source->kind_attr),
		};
		port->wire = steward_wire_of(port->kind);
		port->selected = selector_matches(&wanted, port);
	}
	if (port)
		source->take(port, attrs, source->cmd);
}

static int selected_first(const void *a, const void *b)
{
	const struct port *first = a, *second = b;

	return second->selected - first->selected ?: port_compare(a, b);
}

int ports_fetch(const struct port_source *source, struct steward_error *error)
{
	int err;

	ports_wanted();
	err = request_try(request_new_dump(source->cmd), take_reply, (void *)source, error);
	if (ports && !selected_count) {
		qsort(ports, port_count, sizeof(*ports), selected_first);
		while (selected_count < port_count && ports[selected_count].selected)
			selected_count++;
	}
	return err;
}

struct port *ports_known(size_t *count)
{
	*count = port_count;
	return ports;
}

static void take_port(struct port *port, struct nlattr *attrs, u8 cmd)
{
	port->cc_attributes = attr_u32(attrs, IB_STEWARD_A_PORT_CC_ATTRIBUTES);
	port->sm_guid = attr_u64(attrs, IB_STEWARD_A_PORT_SM_GUID);
	port->sm_confirmed = attr_find(attrs, IB_STEWARD_A_PORT_SM_CONFIRMED);
	attr_record(attr_find(attrs, IB_STEWARD_A_PORT_LINK), &steward_link_schema, &port->link);
	attr_record(attr_find(attrs, IB_STEWARD_A_PORT_MADS), &steward_mads_schema, &port->mads);
	read_abilities(attrs, port);
	port->vanished = false;
}

static const struct port_source port_get = {
	IB_STEWARD_CMD_PORT_GET, IB_STEWARD_A_PORT_KIND, take_port
};

bool ports_any_selected(void)
{
	struct steward_error error;
	static bool fetched;
	int err = fetched ? 0 : ports_fetch(&port_get, &error);

	if (err)
		die(status_of_errno(err), "%s", error.text);
	fetched = true;
	return selected_count;
}

void ports_prepare_matching(void)
{
	const struct port_term *term;

	array_for_each(term, ports_wanted()->terms, wanted.count) {
		if (term_is_link_layer(term))
			ports_any_selected();
	}
}

bool term_matches_any(const struct port_term *term, const struct port *list, size_t count)
{
	const struct port *port;

	array_for_each(port, list, count) {
		if (term_matches(term, port))
			return true;
	}
	return false;
}

static void require_match(const struct port_term *term)
{
	if (term_matches_any(term, ports, port_count))
		return;
	if (!term->device)
		die(STATUS_FAILED, "no RDMA device has a port %ld", term->num);
	if (!term_is_device(term) || term->nums)
		die(STATUS_FAILED, "no port matches '%s'", term->text);
	if (term_matches_any(&(struct port_term){ term->device, -1 }, ports, port_count))
		die(STATUS_FAILED, "%s has no port %ld", term->device, term->num);
	die(STATUS_FAILED, "there is no RDMA device named %s", term->device);
}

const struct port *ports_selected(size_t *count)
{
	const struct port_term *term;

	if (!ports_any_selected() && !port_count && !options.device)
		die(STATUS_FAILED, "there is no RDMA device");
	array_for_each(term, wanted.terms, wanted.count)
		require_match(term);
	*count = selected_count;
	return ports;
}

void ports_require_present(const struct port_term *term)
{
	if (term_matches_any(term, ports, port_count))
		return;

	/* The ports without a watch are still missing, so let the list grow. */
	selected_count = 0;
	ports_any_selected();
	require_match(term);
}

void ports_require_watched(const struct port_term *term)
{
	const struct port *port;

	array_for_each(port, ports, port_count) {
		if (port->watch && term_matches(term, port))
			return;
	}

	ports_require_present(term);
	array_for_each(port, ports, port_count) {
		if (term_matches(term, port))
			die(STATUS_FAILED, "%s/%u: %s", port->device, port->num,
			    port->abilities[IB_STEWARD_ABILITY_COUNTERS].reason);
	}
}

bool port_refresh(const struct port *port)
{
	struct steward_error error;

	ports[port - ports].vanished = true;
	return !ports_fetch(&port_get, &error) && !port->vanished;
}

/* Higher is better, and 0 is never. Only a GID can be reached through RoCE. */
static int rank(const struct port *port, enum ib_steward_ability ability, bool to_gid)
{
	bool native = port->kind != IB_STEWARD_PORT_KIND_ROCE;
	u32 error = port->abilities[ability].error;

	if (error == EOPNOTSUPP)
		return 0;
	return 1 + (to_gid ? 2 * !error + native : 2 * native + !error);
}

static const struct port *choose(enum ib_steward_ability ability, bool to_gid, bool even_down)
{
	const struct port *port, *best = NULL;
	bool others = false;
	size_t count;
	u32 error;

	for (port = ports_selected(&count); port < ports + count; port++) {
		if ((!best || rank(port, ability, to_gid) > rank(best, ability, to_gid)) &&
		    port_is_eligible(port))
			best = port;
	}
	if (!best)
		die(STATUS_FAILED, "%s is a management function, which only -C selects by name%s",
		    ports->device, count > 1 ? ", and so is every other port" : "");

	error = best->abilities[ability].error;
	if (!error || (even_down && error != EOPNOTSUPP))
		return best;
	array_for_each(port, ports, count)
		others |= !port->abilities[ability].error;
	die(STATUS_FAILED, "%s/%u: %s%s", best->device, best->num, best->abilities[ability].reason,
	    others ? "; RoCE ports and management functions are used only if -C names them" :
	    count > 1 ? ", and no other port can; see 'ibsteward port show'" : "");
}

const struct port *port_choose(enum ib_steward_ability ability)
{
	return choose(ability, false, false);
}

const struct port *port_choose_even_down(enum ib_steward_ability ability)
{
	return choose(ability, false, true);
}

const struct port *port_choose_for_gid(void)
{
	return choose(IB_STEWARD_ABILITY_CC, true, false);
}

struct nl_msg *port_request(u8 cmd, const struct port *port)
{
	struct nl_msg *msg = request_new(cmd);

	request_put_u32(msg, IB_STEWARD_A_PORT_DEV_INDEX, port->dev_index);
	request_put_u32(msg, IB_STEWARD_A_PORT_PORT, port->num);
	return msg;
}
