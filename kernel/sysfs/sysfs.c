// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>

#include "sysfs.h"

struct port_dir {
	struct kobject kobj;
	/* Not held: its removal waits for all readers and writers. */
	struct steward_port *port;
	/* Of the last write that failed, or NULL; under the port's lock. */
	const char *refused_file;
	struct steward_error refusal;
};

static struct attribute last_error = { .name = "last_error", .mode = 0400 };

static struct steward_port *port_of(struct kobject *kobj)
{
	return container_of(kobj, struct port_dir, kobj)->port;
}

static ssize_t last_error_show(struct port_dir *dir, char *buf)
{
	ssize_t len = 0;

	mutex_lock(&dir->port->lock);
	if (dir->refused_file)
		len = sysfs_emit(buf, "%s: %s\n", dir->refused_file, dir->refusal.text);
	mutex_unlock(&dir->port->lock);
	return len;
}

static ssize_t port_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	const struct steward_attribute *attribute;

	if (attr == &last_error)
		return last_error_show(container_of(kobj, struct port_dir, kobj), buf);
	attribute = container_of(attr, struct steward_attribute, attr);
	return attribute->show ? attribute->show(port_of(kobj), attribute, buf) : -EIO;
}

/* A key that was mistyped as "mkey:1" is not known for one, and would be quoted in the log. */
static void unquote_if_keyed(const char *buf, size_t count, struct steward_error *error)
{
	char *quote = strstr(error->text, " '");
	size_t i;

	for (i = 0; quote && i + strlen("key") <= count; i++) {
		if (!strncasecmp(buf + i, "key", strlen("key"))) {
			strscpy(quote, " ...", error->text + sizeof(error->text) - quote);
			return;
		}
	}
}

static int store_line(struct steward_port *port, const struct steward_attribute *attribute,
		      const char *buf, size_t count, struct steward_error *error)
{
	char *copy, *line;
	int err;

	if (memchr(buf, 0, count))
		return steward_fail(error, -EINVAL, "the line holds a NUL byte");
	/* sysfs cuts a longer write to a page without a word. */
	if (count >= PAGE_SIZE)
		return steward_fail(error, -EINVAL, "the line is too long: the limit is %lu bytes",
				    PAGE_SIZE - 1);

	copy = kmemdup_nul(buf, count, GFP_KERNEL);
	if (!copy)
		return steward_fail(error, -ENOMEM, "out of memory");

	line = strim(copy);
	if (strchr(line, '\n'))
		err = steward_fail(error, -EINVAL, "write one line at a time");
	else
		err = attribute->store(port, attribute, line, error);
	kfree_sensitive(copy);
	return err;
}

/* What the writer wrote goes to the log, where it must not pass for anything else. */
static void log_refusal(struct port_dir *dir, const char *file, struct steward_error *error)
{
	char *c;

	for (c = error->text; *c; c++) {
		if (!isascii(*c) || !isprint(*c))
			*c = '?';
	}
	steward_port_log(info, dir->port, "%s: %s", file, error->text);

	/* The log's rate limit drops some. */
	mutex_lock(&dir->port->lock);
	dir->refused_file = file;
	dir->refusal = *error;
	mutex_unlock(&dir->port->lock);
}

static ssize_t port_store(struct kobject *kobj, struct attribute *attr, const char *buf,
			  size_t count)
{
	const struct steward_attribute *attribute;
	struct steward_error error = {};
	int err;

	/* The file's mode lets in any uid 0, a container's too. */
	if (!capable(CAP_NET_ADMIN))
		return -EPERM;

	attribute = container_of(attr, struct steward_attribute, attr);
	if (attr == &last_error || !attribute->store)
		return -EIO;

	err = store_line(port_of(kobj), attribute, buf, count, &error);
	if (err == -EINVAL)
		unquote_if_keyed(buf, count, &error);
	if (err && error.text[0])
		log_refusal(container_of(kobj, struct port_dir, kobj), attr->name, &error);
	return err ?: count;
}

static void port_release(struct kobject *kobj)
{
	kfree(container_of(kobj, struct port_dir, kobj));
}

static const struct sysfs_ops port_ops = {
	.show = port_show,
	.store = port_store,
};

static struct attribute *own_attributes[] = { &last_error, NULL };
static const struct attribute_group own_group = { .attrs = own_attributes };

static const struct attribute_group *port_groups[] = {
	&own_group,
	&steward_sysfs_trap_group,
	&steward_sysfs_watch_group,
	NULL
};

static const struct kobj_type port_type = {
	.release = port_release,
	.sysfs_ops = &port_ops,
	.default_groups = port_groups,
};

/* Returns the port's directory under @parent, or an ERR_PTR. */
struct kobject *steward_sysfs_add_port(struct kobject *parent, struct steward_port *port)
{
	struct port_dir *dir;
	int err;

	dir = kzalloc(sizeof(*dir), GFP_KERNEL);
	if (!dir)
		return ERR_PTR(-ENOMEM);

	dir->port = port;
	err = kobject_init_and_add(&dir->kobj, &port_type, parent, "%u", port->num);
	if (err) {
		kobject_put(&dir->kobj);
		return ERR_PTR(err);
	}
	return &dir->kobj;
}

void steward_sysfs_remove_port(struct kobject *dir)
{
	kobject_del(dir);
	kobject_put(dir);
}
