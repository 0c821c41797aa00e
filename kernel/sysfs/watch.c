// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "sysfs.h"
#include "watch/watch.h"
#include "wire/text.h"

/**
 * struct watch_file - a file that shows a part of the watch's report
 * @attribute: its id says which setting, field or counter
 * @format: writes that part
 */
struct watch_file {
	struct steward_attribute attribute;
	int (*format)(const struct steward_watch_report *report, unsigned int id, char *buf);
};

static int format_field(const struct steward_record *record, unsigned int id, char *buf)
{
	const struct steward_field *field = steward_schema_field(record->schema, id);
	u64 value = steward_record_get(record, id);

	if (!steward_record_has(record, id))
		return -ENODATA;
	if (field->names)
		return sysfs_emit(buf, "%s\n", steward_name_of(field->names, value));
	return sysfs_emit(buf, "%llu\n", value);
}

static int format_setting(const struct steward_watch_report *report, unsigned int id, char *buf)
{
	return format_field(&report->settings, id, buf);
}

static int format_status(const struct steward_watch_report *report, unsigned int id, char *buf)
{
	return format_field(&report->status, id, buf);
}

static int format_state(const struct steward_watch_report *report, unsigned int id, char *buf)
{
	return format_field(&report->counters[id], IB_STEWARD_A_WATCH_COUNTER_STATE, buf);
}

static int format_total(const struct steward_watch_report *report, unsigned int id, char *buf)
{
	return format_field(&report->counters[id], IB_STEWARD_A_WATCH_COUNTER_TOTAL, buf);
}

static int format_reason(const struct steward_watch_report *report, unsigned int id, char *buf)
{
	char clause[STEWARD_FINDING_TEXT];
	unsigned int i;
	int len = 0;

	for (i = 0; i < report->finding_count; i++) {
		steward_finding_describe(&report->findings[i], clause, sizeof(clause));
		len += sysfs_emit_at(buf, len, "%s%s", i ? "; " : "", clause);
	}
	return len + sysfs_emit_at(buf, len, "\n");
}

static ssize_t show_file(struct steward_port *port, const struct steward_attribute *attribute,
			 char *buf)
{
	const struct watch_file *file = container_of(attribute, struct watch_file, attribute);
	struct steward_watch_report *report = steward_watch_report(port);
	int len;

	if (IS_ERR(report))
		return PTR_ERR(report);
	len = file->format(report, attribute->id, buf);
	kvfree(report);
	return len;
}

static int store_setting(struct steward_port *port, const struct steward_attribute *attribute,
			 char *line, struct steward_error *error)
{
	struct steward_record settings;

	steward_record_init(&settings, &steward_watch_settings_schema);
	return steward_text_value(&settings, attribute->id, line, error) ?:
	       steward_watch_set(port, &settings, error);
}

#define WATCH_FILE(_name, _mode, _id, _format, _store)			\
	static struct watch_file _name##_file = {			\
		.attribute = {						\
			.attr = { .name = #_name, .mode = _mode },	\
			.show = show_file,				\
			.store = _store,				\
			.id = _id,					\
		},							\
		.format = _format,					\
	}

#define SETTING_FILE(name, id, ...) \
	WATCH_FILE(name, 0644, STEWARD_SETTING(id), format_setting, store_setting);
#define COUNTER_FILES(name, id)								\
	SETTING_FILE(name##_threshold, id##_THRESHOLD)					\
	WATCH_FILE(name##_state, 0444, IB_STEWARD_COUNTER_##id, format_state, NULL);	\
	WATCH_FILE(name##_total, 0444, IB_STEWARD_COUNTER_##id, format_total, NULL);

STEWARD_SETTING_LIST(SETTING_FILE)
STEWARD_COUNTER_LIST(COUNTER_FILES)
WATCH_FILE(health, 0444, IB_STEWARD_A_WATCH_STATUS_HEALTH, format_status, NULL);
WATCH_FILE(health_reason, 0444, 0, format_reason, NULL);
WATCH_FILE(flaps, 0444, IB_STEWARD_A_WATCH_STATUS_FLAPS, format_status, NULL);

#define ENTRY(name, ...)	&name##_file.attribute.attr,
#define COUNTER_ENTRIES(name, id) ENTRY(name##_threshold) ENTRY(name##_state) ENTRY(name##_total)

static struct attribute *watch_attributes[] = {
	STEWARD_SETTING_LIST(ENTRY)
	STEWARD_COUNTER_LIST(COUNTER_ENTRIES)
	ENTRY(health)
	ENTRY(health_reason)
	ENTRY(flaps)
	NULL
};

const struct attribute_group steward_sysfs_watch_group = {
	.attrs = watch_attributes,
};
