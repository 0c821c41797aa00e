// SPDX-License-Identifier: GPL-2.0-only
/* The control file: write a line, then read its reply from the same descriptor. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "control.h"
#include "opa.h"

#define LINE_MAX_BYTES	(2 * OPA_MGMT_MAD_SIZE + 256)

struct session {
	struct mutex lock;	/* guards the rest */
	struct sf_command cmd;
	size_t used;
	loff_t read_pos;
	char line[LINE_MAX_BYTES];
};

/* Serialises adding and removing devices. */
static DEFINE_MUTEX(devices_lock);
static struct dentry *directory;

static int link_down(struct sf_port *port, void *unused)
{
	port->flap.left = 0;
	sf_link_down(port);
	return 0;
}

static int link_up(struct sf_port *port, void *unused)
{
	port->flap.left = 0;
	sf_link_up(port, false);
	return 0;
}

static int cmd_link(struct sf_command *cmd)
{
	if (!strcmp(cmd->argv[1], "down"))
		return sf_select(cmd, cmd->argv[0], link_down, NULL);
	if (!strcmp(cmd->argv[1], "up"))
		return sf_select(cmd, cmd->argv[0], link_up, NULL);
	return sf_refuse(cmd, "%s: neither up nor down", cmd->argv[1]);
}

static int cmd_flap(struct sf_command *cmd)
{
	struct sf_port *port = sf_find_port(cmd, cmd->argv[0]);
	u32 count = 1, down_ms = 50, up_ms = 0, active = 0;
	const struct sf_option options[] = {
		{ "count", &count, U32_MAX },
		{ "down_ms", &down_ms, U32_MAX },
		{ "up_ms", &up_ms, U32_MAX },
		{ "active", &active, 1 },
		{}
	};

	if (!port || sf_parse_options(cmd, 1, options))
		return -EINVAL;
	if (!port->peer || port->state == IB_PORT_DOWN)
		return sf_refuse(cmd, "%s: the link is not up", cmd->argv[0]);
	port->flap.left = count;
	port->flap.down_ms = down_ms;
	port->flap.up_ms = up_ms ?: down_ms;
	port->flap.active = active;
	sf_link_flap(port);
	return 0;
}

static bool has_socket(const struct sf_port *port)
{
	if (sf_is_switch(port))
		return port->num && port->num <= port->node->sockets;
	return port->node->kind != SF_AGGREGATION;
}

/* Omni-Path's built-in manager knows only the tree that it was born with. */
static struct sf_port *find_socket(struct sf_command *cmd, const char *name)
{
	struct sf_port *port = sf_find_port(cmd, name);

	if (!port || (!sf_is_opa(port) && has_socket(port)))
		return port;
	sf_refuse(cmd, "%s: takes no InfiniBand cable", name);
	return NULL;
}

static int cmd_unplug(struct sf_command *cmd)
{
	struct sf_port *port = find_socket(cmd, cmd->argv[0]);

	if (!port)
		return -EINVAL;
	sf_link_unplug(port);
	return 0;
}

static int cmd_plug(struct sf_command *cmd)
{
	struct sf_port *one = find_socket(cmd, cmd->argv[0]);
	struct sf_port *other = one ? find_socket(cmd, cmd->argv[1]) : NULL;

	if (!other)
		return -EINVAL;
	if (one == other || !sf_is_switch(other))
		return sf_refuse(cmd, "%s: not another port, on a switch", cmd->argv[1]);
	sf_link_plug(one, other);
	return 0;
}

static int cmd_event(struct sf_command *cmd)
{
	static const char * const names[] = {
		[IB_EVENT_DEVICE_FATAL] = "device_fatal",
		[IB_EVENT_PORT_ACTIVE] = "port_active",
		[IB_EVENT_PORT_ERR] = "port_err",
		[IB_EVENT_LID_CHANGE] = "lid_change",
		[IB_EVENT_PKEY_CHANGE] = "pkey_change",
		[IB_EVENT_SM_CHANGE] = "sm_change",
		[IB_EVENT_CLIENT_REREGISTER] = "client_reregister",
		[IB_EVENT_GID_CHANGE] = "gid_change",
	};
	struct sf_port *port = sf_find_port(cmd, cmd->argv[0]);
	u32 type;

	if (!port)
		return -EINVAL;
	for (type = 0; type < ARRAY_SIZE(names); type++) {
		if (names[type] && !strcmp(names[type], cmd->argv[1])) {
			sf_event(port->end, type);
			return 0;
		}
	}
	return sf_refuse(cmd, "%s: no such event", cmd->argv[1]);
}

static int cmd_reset(struct sf_command *cmd)
{
	sf_stats_reset();
	return 0;
}

static int cmd_opa_restart(struct sf_command *cmd)
{
	if (!sf_opa_manager())
		return sf_refuse(cmd, "there is no Omni-Path manager");
	sf_opa_sm_restart();
	return 0;
}

static int heal_end(struct sf_port *port, void *unused)
{
	sf_fault_heal(port->end);
	return 0;
}

static int cmd_heal(struct sf_command *cmd)
{
	sf_fabric.wire = (struct sf_wire_faults){};
	return sf_each_end(heal_end, NULL);
}

static int change_device(struct sf_command *cmd, bool add)
{
	unsigned long flags = sf_lock();
	struct sf_port *port = sf_find_port(cmd, cmd->argv[0]);
	int ret = 0;

	sf_unlock(flags);
	if (!port || port->node->kind != SF_LOCAL)
		return sf_refuse(cmd, "%s: not a local HCA", cmd->argv[0]);
	mutex_lock(&devices_lock);
	if (cmd->argc > 1 && !strcmp(cmd->argv[1], "smi"))
		ret = sf_device_set_smi(port->node, add);
	else if (add == !!port->node->dev)
		ret = sf_refuse(cmd, "%s: already %s", cmd->argv[0], add ? "there" : "gone");
	else if (add)
		ret = sf_device_add(port->node);
	else
		sf_device_remove(port->node);
	mutex_unlock(&devices_lock);
	return ret;
}

static int cmd_add(struct sf_command *cmd)
{
	return change_device(cmd, true);
}

static int cmd_remove(struct sf_command *cmd)
{
	return change_device(cmd, false);
}

enum { TURN_OFF = BIT(0), RENUMBER = BIT(1), TURN_ON = BIT(2) };

static int power(struct sf_command *cmd, unsigned int steps)
{
	unsigned long flags = sf_lock();
	struct sf_port *port = sf_find_port(cmd, cmd->argv[0]);
	struct sf_node *node;
	int ret = 0;

	sf_unlock(flags);
	if (!port || sf_is_opa(port) || port->node->kind == SF_AGGREGATION)
		return sf_refuse(cmd, "%s: not an InfiniBand switch or adapter", cmd->argv[0]);
	node = port->node;
	mutex_lock(&devices_lock);
	if (steps & TURN_OFF)
		sf_device_remove(node);
	flags = sf_lock();
	if (steps & TURN_OFF)
		sf_node_power(node, false);
	if (steps & RENUMBER)
		sf_node_renumber(node);
	if (steps & TURN_ON)
		sf_node_power(node, true);
	sf_unlock(flags);
	if ((steps & TURN_ON) && node->kind == SF_LOCAL && !node->dev)
		ret = sf_device_add(node);
	mutex_unlock(&devices_lock);
	return ret;
}

static int cmd_power(struct sf_command *cmd)
{
	bool on;

	if (kstrtobool(cmd->argv[1], &on))
		return sf_refuse(cmd, "%s: neither on nor off", cmd->argv[1]);
	return power(cmd, on ? TURN_ON : TURN_OFF);
}

static int cmd_replace(struct sf_command *cmd)
{
	return power(cmd, TURN_OFF | RENUMBER | TURN_ON);
}

/* A function gets or loses its GUID while it is unbound. */
static int rebind(struct sf_command *cmd, bool idle)
{
	unsigned long flags = sf_lock();
	struct sf_port *port = sf_find_port(cmd, cmd->argv[0]);
	int ret;

	sf_unlock(flags);
	if (!port || !port->node->virtual)
		return sf_refuse(cmd, "%s: not a virtual function", cmd->argv[0]);
	mutex_lock(&devices_lock);
	sf_device_remove(port->node);
	flags = sf_lock();
	port->node->idle = idle;
	sf_unlock(flags);
	ret = sf_device_add(port->node);
	mutex_unlock(&devices_lock);
	return ret;
}

static int cmd_assign(struct sf_command *cmd)
{
	return rebind(cmd, false);
}

static int cmd_release(struct sf_command *cmd)
{
	return rebind(cmd, true);
}

/* Takes the options that are not numbers out of @cmd. */
static int parse_named_filters(struct sf_command *cmd, struct sf_capture_filter *filter)
{
	int i, kept = 1;

	for (i = 1; i < cmd->argc; i++) {
		char *word = cmd->argv[i];

		if (str_has_prefix(word, "class=")) {
			int class = match_string(sf_class_names, -1, word + strlen("class="));

			if (class < 0)
				return sf_refuse(cmd, "%s: no such class", word);
			filter->class = class;
		} else if (str_has_prefix(word, "port=")) {
			struct sf_port *port = sf_find_port(cmd, word + strlen("port="));

			if (!port)
				return -EINVAL;
			filter->end = port->end;
		} else {
			cmd->argv[kept++] = word;
		}
	}
	cmd->argc = kept;
	return 0;
}

static int cmd_capture(struct sf_command *cmd)
{
	struct sf_capture_filter filter = { .max = 1024 };
	const struct sf_option options[] = {
		{ "method", &filter.method, U8_MAX },
		{ "attr", &filter.attr, U16_MAX },
		{ "max", &filter.max, U16_MAX },
		{}
	};
	bool stop = !strcmp(cmd->argv[0], "stop");
	unsigned long flags;
	int ret;

	if (!stop && strcmp(cmd->argv[0], "start"))
		return sf_refuse(cmd, "%s: neither start nor stop", cmd->argv[0]);
	flags = sf_lock();
	if (stop)
		sf_capture_stop();
	ret = parse_named_filters(cmd, &filter) ?: sf_parse_options(cmd, 1, options);
	sf_unlock(flags);
	return ret || stop ? ret : sf_capture_start(&filter);
}

/*
 * get PORT|fabric KEY..., set SEL|fabric KEY=VALUE..., count SEL [KEY=VALUE]
 *	Besides those of keys.c there are desc (a blank is \x20), pkeys (a list) and the
 *	counts of MADs: tx.CLASS[.METHOD] and rx.CLASS[.METHOD], or the fabric's CLASS[.METHOD].
 * link SEL up|down, flap PORT [count= down_ms= up_ms= active=1]
 *	With active=1 the link returns to Active without the SM.
 * unplug PORT, plug PORT SWITCH_PORT
 * event PORT NAME
 *	Raises an ib_event, such as client_reregister or device_fatal.
 * reset, heal
 *	Zero all counts; end all faults.
 * opa_restart
 *	The built-in manager forgets its subscriptions and asks all to register again.
 * cc SEL ATTRIBUTE MODIFIER [HEX]
 *	Reads or writes a congestion attribute without a MAD.
 * cc_log PORT [count= slid= dlid= sl= qp= remote_qp= service= port= time=]
 * phy SEL KEY=VALUE...|sound
 * inject FROM TO HEX [len= qp= src_qp= sl= pkey= qkey= slid= dlid= grh=1]
 * burst SEL TO NOTICE [lid_at= resend_ms=200 tries=50]
 *	Each node sends a Report as its issuer, with its LID at byte lid_at, until answered.
 * remove DEVICE [smi], add DEVICE [smi]
 *	A reload of the driver, which keeps the counts but not the congestion settings;
 *	or only the SMI device of a multi-plane adapter.
 * power NODE off|on
 *	It returns without its counts and settings. The other ends count a link-down.
 * replace NODE
 *	One with the same name and cables takes its place, with GUIDs higher by 1 << 40.
 * assign DEVICE, release DEVICE
 *	Rebind a virtual function with a GUID and a link, or without.
 * capture start [class= method= attr= port= max=1024], capture stop
 *	Keeps the first MADs that match, lost ones too.
 */
static const struct command {
	const char *name;
	int (*run)(struct sf_command *cmd);
	int min_args;
	bool sleeps;
} commands[] = {
	{ "get", sf_cmd_get, 2 },
	{ "set", sf_cmd_set, 2 },
	{ "count", sf_cmd_count, 1 },
	{ "link", cmd_link, 2 },
	{ "flap", cmd_flap, 1 },
	{ "unplug", cmd_unplug, 1 },
	{ "plug", cmd_plug, 2 },
	{ "event", cmd_event, 2 },
	{ "reset", cmd_reset },
	{ "heal", cmd_heal },
	{ "opa_restart", cmd_opa_restart },
	{ "cc", sf_cmd_cc, 3 },
	{ "cc_log", sf_cmd_cc_log, 1 },
	{ "phy", sf_cmd_phy, 2 },
	{ "inject", sf_cmd_inject, 3 },
	{ "burst", sf_cmd_burst, 3 },
	{ "add", cmd_add, 1, true },
	{ "remove", cmd_remove, 1, true },
	{ "power", cmd_power, 2, true },
	{ "replace", cmd_replace, 1, true },
	{ "assign", cmd_assign, 1, true },
	{ "release", cmd_release, 1, true },
	{ "capture", cmd_capture, 1, true },
};

static int run(const struct command *command, struct sf_command *cmd)
{
	unsigned long flags;
	int ret;

	if (cmd->argc < command->min_args)
		return sf_refuse(cmd, "%s: too few arguments", command->name);
	if (command->sleeps)
		return command->run(cmd);
	flags = sf_lock();
	ret = command->run(cmd);
	sf_unlock(flags);
	return ret;
}

static int run_line(struct sf_command *cmd, char *line)
{
	char *name = strsep(&line, " "), *word;
	u32 i;

	cmd->argc = 0;
	while ((word = strsep(&line, " "))) {
		if (cmd->argc == SF_MAX_WORDS)
			return sf_refuse(cmd, "too many words");
		if (*word)
			cmd->argv[cmd->argc++] = word;
	}
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return run(&commands[i], cmd);
	return sf_refuse(cmd, "%s: no such command", name);
}

/* A shell may hand over a long line in pieces. */
static int take_input(struct session *session, const char __user *buf, size_t count)
{
	size_t used = session->used;

	session->used = 0;
	session->cmd.len = 0;
	if (!count || count > sizeof(session->line) - used)
		return sf_refuse(&session->cmd, "the line is empty or too long");
	if (copy_from_user(session->line + used, buf, count))
		return -EFAULT;
	used += count;
	if (session->line[used - 1] != '\n') {
		session->used = used;
		return 0;
	}
	session->line[used - 1] = '\0';
	return run_line(&session->cmd, session->line);
}

static ssize_t ctl_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	struct session *session = file->private_data;
	struct sf_command *cmd = &session->cmd;
	int ret;

	mutex_lock(&session->lock);
	ret = take_input(session, buf, count);
	cmd->reply[cmd->len++] = '\n';
	session->read_pos = 0;
	mutex_unlock(&session->lock);
	return ret ?: count;
}

static ssize_t ctl_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	struct session *session = file->private_data;
	ssize_t ret;

	mutex_lock(&session->lock);
	ret = simple_read_from_buffer(buf, count, &session->read_pos, session->cmd.reply,
				      session->cmd.len);
	mutex_unlock(&session->lock);
	return ret;
}

static int ctl_open(struct inode *inode, struct file *file)
{
	struct session *session = kmalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return -ENOMEM;
	mutex_init(&session->lock);
	session->used = 0;
	session->read_pos = 0;
	session->cmd.len = 0;
	file->private_data = session;
	return 0;
}

static int ctl_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

/* Bash reads a byte at a time from a file that refuses to seek. */
static const struct file_operations ctl_fops = {
	.owner = THIS_MODULE,
	.open = ctl_open,
	.release = ctl_release,
	.read = ctl_read,
	.write = ctl_write,
	.llseek = noop_llseek,
};

static int show_port(struct sf_port *port, void *seq)
{
	seq_printf(seq, "%s/%u %u 0x%016llx %u\n", port->node->name, port->num, port->end->lid,
		   port->end->guid, port->state);
	return 0;
}

static int ports_show(struct seq_file *seq, void *unused)
{
	return sf_each_end(show_port, seq);
}
DEFINE_SHOW_ATTRIBUTE(ports);

void sf_control_init(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("ctl", 0600, directory, NULL, &ctl_fops);
	debugfs_create_file("ports", 0400, directory, NULL, &ports_fops);
	sf_capture_init(directory);
	sf_opa_sm_debugfs(directory);
}

void sf_control_exit(void)
{
	debugfs_remove_recursive(directory);
}
