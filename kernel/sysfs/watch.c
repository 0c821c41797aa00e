// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "sysfs.h"
#include "watch/watch.h"
#include "schema/text.h"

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
	(&((struct watch_file) {					\
		.attribute = {						\
			.attr = { .name = _name, .mode = _mode },	\
			.show = show_file,				\
			.store = _store,				\
			.id = _id,					\
		},							\
		.format = _format,					\
	}).attribute.attr)

#define SETTING(name, id) \
	WATCH_FILE(name, 0644, STEWARD_SETTING(id), format_setting, store_setting)
#define STATUS(name, id) \
	WATCH_FILE(name, 0444, IB_STEWARD_A_WATCH_STATUS_##id, format_status, NULL)
#define STATE(name, id) \
	WATCH_FILE(name, 0444, IB_STEWARD_COUNTER_##id, format_state, NULL)
#define TOTAL(name, id) \
	WATCH_FILE(name, 0444, IB_STEWARD_COUNTER_##id, format_total, NULL)

static struct attribute *watch_attributes[] = {
	SETTING("poll_ms", POLL_MS),
	SETTING("window_s", WINDOW_S),
	SETTING("grace_s", GRACE_S),
	SETTING("stable_s", STABLE_S),
	SETTING("auto_trap", AUTO_TRAP),
	SETTING("threshold_trap", THRESHOLD_TRAP),
	SETTING("auto_clear", AUTO_CLEAR),
	SETTING("in_use", IN_USE),
	SETTING("min_rate_mbps", MIN_RATE_MBPS),
	SETTING("link_integrity_errors_threshold", LINK_INTEGRITY_ERRORS_THRESHOLD),
	SETTING("buffer_overruns_threshold", BUFFER_OVERRUNS_THRESHOLD),
	SETTING("symbol_errors_threshold", SYMBOL_ERRORS_THRESHOLD),
	SETTING("link_recoveries_threshold", LINK_RECOVERIES_THRESHOLD),
	SETTING("receive_errors_threshold", RECEIVE_ERRORS_THRESHOLD),
	SETTING("link_downs_threshold", LINK_DOWNS_THRESHOLD),
	SETTING("pkey_violations_threshold", PKEY_VIOLATIONS_THRESHOLD),
	SETTING("qkey_violations_threshold", QKEY_VIOLATIONS_THRESHOLD),
	STATE("link_integrity_errors_state", LINK_INTEGRITY_ERRORS),
	STATE("buffer_overruns_state", BUFFER_OVERRUNS),
	STATE("symbol_errors_state", SYMBOL_ERRORS),
	STATE("link_recoveries_state", LINK_RECOVERIES),
	STATE("receive_errors_state", RECEIVE_ERRORS),
	STATE("link_downs_state", LINK_DOWNS),
	STATE("pkey_violations_state", PKEY_VIOLATIONS),
	STATE("qkey_violations_state", QKEY_VIOLATIONS),
	TOTAL("link_integrity_errors_total", LINK_INTEGRITY_ERRORS),
	TOTAL("buffer_overruns_total", BUFFER_OVERRUNS),
	TOTAL("symbol_errors_total", SYMBOL_ERRORS),
	TOTAL("link_recoveries_total", LINK_RECOVERIES),
	TOTAL("receive_errors_total", RECEIVE_ERRORS),
	TOTAL("link_downs_total", LINK_DOWNS),
	TOTAL("pkey_violations_total", PKEY_VIOLATIONS),
	TOTAL("qkey_violations_total", QKEY_VIOLATIONS),
	STATUS("flaps", FLAPS),
	STATUS("health", HEALTH),
	WATCH_FILE("health_reason", 0444, 0, format_reason, NULL),
	NULL
};

const struct attribute_group steward_sysfs_watch_group = {
	.attrs = watch_attributes,
};
