// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <unistd.h>

#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "failures.h"

#define FILE_NAME	"config.json"
#define FORMAT		"ibsteward-config"
#define VERSION		1

/**
 * struct entry - a failure, or a selector that should match
 * @message: what to say
 * @device: of the port where it failed, or NULL
 * @port: the number of that port
 * @selector: if not NULL, there is nothing to say while this matches a port
 */
struct entry {
	const char *message;
	const char *device;
	int port;
	const char *selector;
};

static json_t *noted;

static void note(const char *message, const struct port *port, const char *selector)
{
	char *name = format_utf8(port ? port->device : selector ?: "");
	char *text = format_utf8(message);
	json_t *entry;

	if (port)
		entry = json_pack("{ss ss si}", "message", text, "device", name, "port", port->num);
	else
		entry = json_pack("{ss ss*}", "message", text, "selector", selector ? name : NULL);
	noted = noted ?: allocated(json_array());
	json_array_append_new(noted, allocated(entry));
	free(text);
	free(name);
}

void config_failures_add(const char *message, const struct port *port)
{
	note(message, port, NULL);
}

static bool unpack(json_t *json, struct entry *entry)
{
	*entry = (struct entry){};
	return !json_unpack(json, "{ss s?s s?i s?s}", "message", &entry->message,
			    "device", &entry->device, "port", &entry->port,
			    "selector", &entry->selector);
}

/* Returns the list, which is empty if there is no file, or NULL if the file is unreadable. */
static json_t *load(const char *path)
{
	json_t *root, *entries = NULL, *json;
	struct entry entry;
	const char *name;
	int version;
	size_t i;

	if (path_is_absent(path))
		return allocated(json_array());
	root = json_load_file(path, 0, NULL);
	if (json_unpack(root, "{ss si so}", "format", &name, "version", &version,
			"entries", &entries) ||
	    strcmp(name, FORMAT) || version != VERSION || !json_is_array(entries))
		entries = NULL;
	json_array_foreach(entries, i, json) {
		if (!unpack(json, &entry))
			entries = NULL;
	}
	json_incref(entries);
	json_decref(root);
	return entries;
}

static int replace(const char *path, struct steward_error *error)
{
	json_t *earlier = load(path), *json;
	struct entry entry;
	char *text;
	size_t i;
	int err;

	json_array_foreach(earlier, i, json) {
		if (unpack(json, &entry) && entry.device &&
		    !port_is_selected(entry.device, entry.port))
			json_array_append(noted, json);
	}
	json_decref(earlier);
	if (!json_array_size(noted))
		return store_remove(path, error);

	json = allocated(json_pack("{ss si sO}", "format", FORMAT, "version", VERSION,
				   "entries", noted));
	text = allocated(json_dumps(json, JSON_INDENT(1)));
	err = store_publish(path, text, error);
	free(text);
	json_decref(json);
	return err;
}

void config_failures_store(const struct conf *conf)
{
	char *path = store_path(FILE_NAME), *message, *selector;
	const struct conf_line *line;
	struct steward_error error;
	int err = 0;

	noted = noted ?: allocated(json_array());
	array_for_each(line, conf->lines, conf->count) {
		if (!line->ports.count || line->error)
			continue;
		selector = selector_format(&line->ports);
		message = format("%s: no port matches '%s'", line->origin, selector);
		note(message, NULL, selector);
		free(selector);
		free(message);
	}

	if (json_array_size(noted) || !access(store_dir(), F_OK)) {
		err = store_prepare(&error);
		store_lock();
		if (!err)
			err = replace(path, &error);
	}
	if (err)
		complain("warning: health and metrics will not show this result: %s", error.text);
	free(path);
}

static bool matches_nothing(const char *text)
{
	struct selector selector = {};
	struct steward_error error;
	bool used = !selector_parse(&selector, text, NULL, &error) &&
		    conf_selector_is_used(&selector);

	selector_free(&selector);
	return !used;
}

static bool counts(const struct entry *entry)
{
	const struct port *port;

	if (entry->selector)
		return matches_nothing(entry->selector);
	if (!entry->device)
		return true;
	for_each_watched_port(port) {
		if (!strcmp(entry->device, port->device) && entry->port == (int)port->num)
			return true;
	}
	return false;
}

size_t config_failures_report(void (*each)(const char *message))
{
	char *path = store_path(FILE_NAME), *message;
	json_t *entries = load(path), *json;
	size_t i, count = 0;
	struct entry entry;

	if (!entries) {
		message = format("%s is unreadable; run 'ibsteward config apply'", path);
		if (each)
			each(message);
		free(message);
		count++;
	}
	json_array_foreach(entries, i, json) {
		if (unpack(json, &entry) && counts(&entry)) {
			if (each)
				each(entry.message);
			count++;
		}
	}
	json_decref(entries);
	free(path);
	return count;
}
