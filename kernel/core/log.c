// SPDX-License-Identifier: GPL-2.0-only
/*
 * The history ends with the module. What a post-mortem needs of it is therefore
 * also written to the kernel log as it happens, in the words of 'ibsteward
 * events'. That takes no program, so it works however the module was loaded,
 * and it reaches a crash dump or a log host.
 *
 * Each kind of event on each port has its own allowance of lines, so a port that
 * flaps silences neither another port nor its own repair note. Unlike with
 * printk's rate limit, the newest line beyond the allowance is only held back:
 * the log always ends with what is true.
 */
#include <linux/seq_buf.h>
#include <linux/slab.h>

#include "log.h"
#include "port.h"
#include "schema/text.h"

#define BURST		32
#define REFILL_DELAY	(60 * HZ)
/* Below printk's limit, and above the longest event. */
#define LINE_SIZE	900

static const char *const logged_kinds[] = {
	"health_change", "port_cleared", "replaced", "peer_change", "rate_change",
	"sm_change", "settings_changed", "fleet_change",
	"hold_applied", "hold_overwrote", "hold_gave_up", "hold_released",
};

/* Exists while some of it is spent. */
struct allowance {
	struct list_head node;
	char device[IB_DEVICE_NAME_MAX];
	u32 port;
	const char *kind;
	unsigned int spent;
	/* Events since the last line; @newest is the last of them. */
	unsigned int unlogged;
	struct steward_record newest;
};

/* Guards the list and the buffers below. Taken inside a port's lock. */
static DEFINE_MUTEX(log_lock);
static LIST_HEAD(allowances);

static void put_field(struct seq_buf *line, const struct steward_record *details, unsigned int id)
{
	static char text[STEWARD_RECORD_BYTES + 1], word[STEWARD_ESCAPED_SIZE(sizeof(text))];
	const struct steward_field *field = &details->schema->fields[id];
	u64 value = steward_record_get(details, id);

	seq_buf_printf(line, " %s=", field->name);
	if (field->form == STEWARD_FORM_TEXT) {
		snprintf(text, sizeof(text), "%.*s", (int)value, steward_record_bytes(details, id));
		seq_buf_printf(line, "%s", steward_text_escape(word, text, STEWARD_ESCAPE_WORD));
	} else if (field->form == STEWARD_FORM_HEX) {
		seq_buf_printf(line, "0x%0*llx", field->bits / 4, value);
	} else if (field->names && steward_name_of(field->names, value)) {
		seq_buf_printf(line, "%s", steward_name_of(field->names, value));
	} else {
		seq_buf_printf(line, "%llu", value);
	}
}

static void write_newest(struct allowance *allowance)
{
	static char buffer[LINE_SIZE];
	struct seq_buf line;
	unsigned int id;

	if (!allowance->unlogged)
		return;

	seq_buf_init(&line, buffer, sizeof(buffer));
	steward_record_for_each(&allowance->newest, id)
		put_field(&line, &allowance->newest, id);
	if (allowance->unlogged > 1)
		seq_buf_printf(&line, " skipped=%u", allowance->unlogged - 1);
	pr_info(KBUILD_MODNAME ": %s/%u: %s%.*s\n", allowance->device, allowance->port,
		allowance->kind, (int)seq_buf_used(&line), buffer);
	allowance->unlogged = 0;
	allowance->spent++;
}

static void refill(struct work_struct *work)
{
	struct allowance *allowance, *next;

	mutex_lock(&log_lock);
	list_for_each_entry_safe(allowance, next, &allowances, node) {
		write_newest(allowance);
		if (--allowance->spent)
			continue;
		list_del(&allowance->node);
		kfree(allowance);
	}
	if (!list_empty(&allowances))
		steward_work_queue(to_delayed_work(work), REFILL_DELAY);
	mutex_unlock(&log_lock);
}

static DECLARE_DELAYED_WORK(refill_work, refill);

static struct allowance *get_allowance(const char *device, u32 port, const char *kind)
{
	struct allowance *allowance;

	list_for_each_entry(allowance, &allowances, node) {
		if (allowance->kind == kind && allowance->port == port &&
		    !strcmp(allowance->device, device))
			return allowance;
	}

	allowance = kzalloc(sizeof(*allowance), GFP_KERNEL);
	if (!allowance)
		return NULL;
	strscpy(allowance->device, device, sizeof(allowance->device));
	allowance->port = port;
	allowance->kind = kind;
	list_add_tail(&allowance->node, &allowances);
	steward_work_queue(&refill_work, REFILL_DELAY);
	return allowance;
}

void steward_log_event(const char *device, u32 port, const struct steward_record *details)
{
	int id = steward_schema_find(details->schema, "event");
	const char *kind = steward_name_of(details->schema->fields[id].names,
					   steward_record_get(details, id));
	struct allowance *allowance;

	if (match_string(logged_kinds, ARRAY_SIZE(logged_kinds), kind) < 0)
		return;

	mutex_lock(&log_lock);
	allowance = get_allowance(device, port, kind);
	if (allowance) {
		allowance->newest = *details;
		steward_record_unset(&allowance->newest, id);
		allowance->unlogged++;
		if (allowance->spent < BURST)
			write_newest(allowance);
	}
	mutex_unlock(&log_lock);
}

void steward_log_exit(void)
{
	struct allowance *allowance, *next;

	cancel_delayed_work_sync(&refill_work);
	list_for_each_entry_safe(allowance, next, &allowances, node) {
		write_newest(allowance);
		kfree(allowance);
	}
}
