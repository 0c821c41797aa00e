// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <unistd.h>

#include "kernel/schema/watch.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "ports.h"

#define HOW_TO_NAME	"a port is named as DEV/PORT, and all of a device's as DEV"

static const struct steward_name link_layers[] = {
	{ IB_STEWARD_PORT_KIND_INFINIBAND, "infiniband" },
	{ IB_STEWARD_PORT_KIND_OMNI_PATH, "omni_path" },
	{ IB_STEWARD_PORT_KIND_ROCE, "ethernet" },
	{ IB_STEWARD_PORT_KIND_ROCE, "roce" },
	{}
};

static const struct steward_name *link_layer_of(const struct port_term *term)
{
	for (const struct steward_name *layer = link_layers; term->device && layer->name; layer++) {
		if (!strcasecmp(term->device, layer->name))
			return layer;
	}
	return NULL;
}

static bool is_pattern(const char *text)
{
	return strpbrk(text, "*?[(");
}

/* "rdma dev set" allows a colon, a comma and more in a name. */
static bool device_exists(const char *name)
{
	char *path = format("/sys/class/infiniband/%s/ports", name);
	bool found = *name && !strchr(name, '/') && !access(path, F_OK);

	free(path);
	return found;
}

static int parse_num(struct port_term *term, const char *text, struct steward_error *error)
{
	u64 num;

	if (is_pattern(text)) {
		term->nums = format("%s", text);
		return 0;
	}
	if (steward_text_number("port", text, INT_MAX, &num, NULL))
		return steward_fail(error, -EINVAL,
				    "a port's number takes a number from 0 to %d, not '%.40s'",
				    INT_MAX, text);
	term->num = num;
	return 0;
}

/* @own_num came with the device, and @num from a -P. All three may be NULL. */
static int add_term(struct selector *selector, const char *device, const char *own_num,
		    const char *num, struct steward_error *error)
{
	struct port_term *term;

	if (selector->count == SELECTOR_MAX_TERMS)
		return steward_fail(error, -E2BIG, "more ports are named than the limit of %u",
				    SELECTOR_MAX_TERMS);
	if (device && !*device)
		return steward_fail(error, -EINVAL, HOW_TO_NAME);
	if (own_num && num && strcmp(own_num, num))
		return steward_fail(error, -EINVAL, "%.64s/%.20s is not port %.20s, which -P names",
				    device, own_num, num);
	num = own_num ?: num;

	selector->terms = array_grow(selector->terms, selector->count, sizeof(*term));
	term = &selector->terms[selector->count++];
	*term = (struct port_term){
		.device = device ? format("%s", device) : NULL,
		.num = -1,
		.text = format("%s%s%s", device ?: "*", num ? "/" : "", num ?: ""),
	};
	return num ? parse_num(term, num, error) : 0;
}

/* NCCL writes "=mlx5_0:1". */
static int parse_term(struct selector *selector, char *word, const char *num,
		      struct steward_error *error)
{
	char *separator = strchr(word, '/');

	if (*word == '^')
		return steward_fail(error, -EINVAL,
				    "'%.64s' names the ports to leave out; name those to use",
				    word);
	if (!separator && !device_exists(word)) {
		separator = strrchr(word, ':');
		if (separator && !isdigit((u8)separator[1]))
			separator = NULL;
	}
	if (separator)
		*separator++ = '\0';
	return add_term(selector, word + (*word == '='), separator, num, error);
}

/* Up to the next comma or blank that is not in brackets. */
static size_t term_length(const char *text)
{
	bool inside = false;
	size_t len;

	for (len = 0; text[len] && (inside || !strchr(", ", text[len])); len++)
		inside = text[len] == '[' || (inside && text[len] != ']');
	return len;
}

int selector_parse(struct selector *selector, const char *list, const char *num,
		   struct steward_error *error)
{
	size_t len, before = selector->count;
	char *word;
	int err;

	if (!list && !num)
		return 0;
	if (!list || device_exists(list))
		return add_term(selector, list, NULL, num, error);

	for (; *(list += strspn(list, ", ")); list += len) {
		len = term_length(list);
		word = format("%.*s", (int)len, list);
		err = parse_term(selector, word, num, error);
		free(word);
		if (err)
			return err;
	}
	/* As from an unset variable, which must not select every port. */
	return selector->count > before ? 0 : steward_fail(error, -EINVAL, HOW_TO_NAME);
}

void selector_free(struct selector *selector)
{
	struct port_term *term;

	array_for_each(term, selector->terms, selector->count) {
		free(term->device);
		free(term->nums);
		free(term->text);
	}
	free(selector->terms);
	*selector = (struct selector){};
}

char *selector_format(const struct selector *selector)
{
	char *text = NULL;
	size_t size;
	FILE *to = allocated(open_memstream(&text, &size));

	for (size_t i = 0; i < selector->count; i++)
		fprintf(to, "%s%s", i ? "," : "", selector->terms[i].text);
	fclose(to);
	return allocated(text);
}

/* An option, or a setting that lacks its "=", is left to be refused as a setting. */
int selector_count_words(char *const *words)
{
	int count;

	for (count = 0; words[count]; count++) {
		const char *word = words[count];

		if (*word == '-' || strchr(word + (*word == '='), '=') ||
		    steward_schema_find(&steward_watch_settings_schema, word) >= 0)
			break;
	}
	return count;
}

bool term_is_link_layer(const struct port_term *term)
{
	return link_layer_of(term);
}

bool term_is_device(const struct port_term *term)
{
	return term->device && !is_pattern(term->device) && !link_layer_of(term);
}

bool term_matches(const struct port_term *term, const struct port *port)
{
	const struct steward_name *layer = link_layer_of(term);
	char num[sizeof("4294967295")];

	snprintf(num, sizeof(num), "%u", port->num);
	if (term->nums ? fnmatch(term->nums, num, FNM_EXTMATCH) :
			 term->num >= 0 && term->num != port->num)
		return false;
	if (!term->device || !strcmp(term->device, port->device))
		return true;
	return layer ? layer->value == port->kind :
		       !fnmatch(term->device, port->device, FNM_EXTMATCH);
}

bool selector_matches(const struct selector *selector, const struct port *port)
{
	const struct port_term *term;

	array_for_each(term, selector->terms, selector->count) {
		if (term_matches(term, port))
			return true;
	}
	return !selector->count;
}

bool selector_names(const struct selector *selector, const struct port *port, bool with_num)
{
	const struct port_term *term;

	array_for_each(term, selector->terms, selector->count) {
		if (term->device && !strcmp(term->device, port->device) &&
		    term_matches(term, port) && (!with_num || term->num >= 0))
			return true;
	}
	return false;
}
