// SPDX-License-Identifier: GPL-2.0-only
/* The link watch's files: one for each setting, two for each counter, and three more. */
#include <linux/slab.h>

#include "sysfs.h"
#include "watch/watch.h"

#define WATCH_FILES	(STEWARD_SETTING_IDS - 1 + 2 * STEWARD_COUNTERS + 3)
#define MAX_NAME	48

struct watch_file {
	struct steward_attribute attribute;
	ssize_t (*show)(struct steward_port *port, unsigned int id, char *buf);
	char name[MAX_NAME];
};

static struct watch_file files[WATCH_FILES];
static struct attribute *attributes[WATCH_FILES + 1];

const struct attribute_group steward_sysfs_watch_group = {
	.attrs = attributes,
};

static ssize_t setting_show(struct steward_port *port, unsigned int id, char *buf)
{
	struct steward_watch_settings settings;

	steward_watch_get_settings(port, &settings);
	return sysfs_emit(buf, "%u\n", *steward_setting(&settings, id));
}

static int setting_store(struct steward_port *port, const struct steward_attribute *attribute,
			 char *line, struct steward_error *error)
{
	struct steward_record settings;
	int err;

	steward_record_init(&settings, &steward_watch_settings_schema);
	err = steward_watch_parse_setting(&settings, attribute->id, line, error);
	if (err)
		return err;
	return steward_watch_set(port, &settings, error);
}

static ssize_t counter_state_show(struct steward_port *port, unsigned int id, char *buf)
{
	struct steward_counter_status status;

	steward_watch_get_counter(port, false, id, &status);
	return sysfs_emit(buf, "%s\n", steward_name_of(steward_counter_state_names, status.state));
}

static ssize_t counter_total_show(struct steward_port *port, unsigned int id, char *buf)
{
	struct steward_counter_status status;

	steward_watch_get_counter(port, false, id, &status);
	return status.has_counts ? sysfs_emit(buf, "%llu\n", status.total) : -ENODATA;
}

static ssize_t flaps_show(struct steward_port *port, unsigned int id, char *buf)
{
	struct steward_flap_counts counts;

	steward_watch_get_flaps(port, &counts);
	return sysfs_emit(buf, "%llu\n", counts.flaps);
}

static ssize_t health_show(struct steward_port *port, unsigned int id, char *buf)
{
	struct steward_verdict *verdict = steward_watch_judge(port);
	int len;

	if (!verdict)
		return -ENOMEM;
	len = sysfs_emit(buf, "%s\n", steward_name_of(steward_health_names, verdict->health));
	kfree(verdict);
	return len;
}

static ssize_t health_reason_show(struct steward_port *port, unsigned int id, char *buf)
{
	struct steward_verdict *verdict = steward_watch_judge(port);
	char clause[STEWARD_FINDING_TEXT];
	unsigned int i;
	int len = 0;

	if (!verdict)
		return -ENOMEM;
	for (i = 0; i < verdict->finding_count; i++) {
		steward_finding_describe(&verdict->findings[i], NULL, clause, sizeof(clause));
		len += sysfs_emit_at(buf, len, "%s%s", i ? "; " : "", clause);
	}
	kfree(verdict);
	return len + sysfs_emit_at(buf, len, "\n");
}

static ssize_t watch_file_show(struct steward_port *port, const struct steward_attribute *attribute,
			       char *buf)
{
	const struct watch_file *file = container_of(attribute, struct watch_file, attribute);

	return steward_port_is_watched(port) ? file->show(port, attribute->id, buf) : -EOPNOTSUPP;
}

static void __init add_file(unsigned int *count, const char *name, const char *suffix,
			    ssize_t (*show)(struct steward_port *port, unsigned int id, char *buf),
			    unsigned int id)
{
	struct watch_file *file = &files[*count];
	bool writable = show == setting_show;

	WARN_ON(snprintf(file->name, MAX_NAME, "%s%s", name, suffix) >= MAX_NAME);
	file->show = show;
	file->attribute = (struct steward_attribute) {
		.attr = { .name = file->name, .mode = writable ? 0644 : 0444 },
		.show = watch_file_show,
		.store = writable ? setting_store : NULL,
		.id = id,
	};
	attributes[(*count)++] = &file->attribute.attr;
}

void __init steward_sysfs_watch_init(void)
{
	unsigned int id, count = 0;

	for (id = 1; id < STEWARD_SETTING_IDS; id++)
		add_file(&count, steward_settings[id].name, "", setting_show, id);
	for (id = 0; id < STEWARD_COUNTERS; id++) {
		add_file(&count, steward_counters[id].name, "_state", counter_state_show, id);
		add_file(&count, steward_counters[id].name, "_total", counter_total_show, id);
	}
	add_file(&count, "flaps", "", flaps_show, 0);
	add_file(&count, "health", "", health_show, 0);
	add_file(&count, "health_reason", "", health_reason_show, 0);
}
