// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/line.h"
#include "userspace/lib/textfile.h"
#include "conf.h"

/* Stored files may have these on lines whose command refuses them. There they are dropped. */
static const struct steward_name passed_on[] = {
	{ COMMON_TIMEOUT, "-t" },
	{ COMMON_RETRIES, "--retries" },
	{ COMMON_SA_KEY_FILE, "--sa-key-file" },
};

static const struct conf_command *find_allowed(const struct conf_command *allowed,
					       const struct line *line)
{
	char *name = line->argc > 1 ? format("%s %s", line->argv[0], line->argv[1]) : NULL;

	while (allowed->command && strcmp(allowed->command->name, name ?: ""))
		allowed++;
	free(name);
	return allowed;
}

static char *list_allowed(const struct conf_command *allowed)
{
	char *list = format("the line is none of: %s", allowed->command->name), *longer;

	while ((++allowed)->command) {
		longer = format("%s, %s", list, allowed->command->name);
		free(list);
		list = longer;
	}
	return list;
}

static void append(char ***words, size_t *count, const char *word)
{
	*words = array_grow(*words, *count, sizeof(**words));
	(*words)[(*count)++] = (char *)word;
}

/* Takes the PORTS of a 'port set' out of @line. */
static int take_ports(struct line *line, const char *prefix, struct conf_line *parsed,
		      struct steward_error *error)
{
	const char *device = line->values[COMMON_DEVICE], *num = line->values[COMMON_PORT];
	char **arguments = line->argv + 2;
	int count = parsed->kind == CONF_SETTINGS ? selector_count_words(arguments) : 0;
	int err;

	/* Without any NAME=VALUE, the command itself has the words for what is wrong. */
	if (count && !arguments[count])
		count = 0;
	if (!count && !(prefix && device))
		return selector_parse(&parsed->ports, prefix ?: device, num, error);
	if (!count) {
		err = selector_parse(&parsed->prefix, prefix, NULL, error);
		return err ?: selector_parse(&parsed->ports, device, num, error);
	}

	if (prefix || device || num)
		return steward_fail(error, -EINVAL, "the line names its ports twice");
	for (int i = 0; i < count; i++) {
		err = selector_parse(&parsed->ports, arguments[i], NULL, error);
		if (err)
			return err;
	}
	line->argc -= count;
	memmove(arguments, arguments + count, (line->argc - 1) * sizeof(*arguments));
	return 0;
}

static char *check_options(const struct line *line, enum conf_kind kind)
{
	if (line->incomplete)
		return format("%s needs a value", line->incomplete);
	for (int i = COMMON_DRY_RUN; i <= COMMON_VERSION; i++) {
		if (line->values[i])
			return format("--%s has no place in this file", common_options[i].name);
	}
	/* It holds nothing, and would displace the default profile. argp takes "--st" too. */
	for (int i = 0; kind == CONF_HOLD && i < line->argc; i++) {
		if (!strncmp(line->argv[i], "--status", max(strlen(line->argv[i]), strlen("--st"))))
			return format("--status has no place in this file");
	}
	return NULL;
}

static void parse_line(const struct conf_command *allowed, char *text, struct conf_line *parsed)
{
	char **words = NULL, *word, *prefix = NULL;
	struct steward_error error;
	const struct conf_command *found;
	struct line line = {};
	size_t count = 0;

	while ((word = text_next_word(&text, " \t"))) {
		size_t len = strlen(word);

		if (!count && !prefix && len > 1 && word[len - 1] == ':') {
			word[len - 1] = '\0';
			prefix = word;
		} else if (count || strcmp(word, "ibsteward")) {
			append(&words, &count, text_unwrap(word));
		}
	}
	append(&words, &count, NULL);
	line_split(words, NULL, &line);

	found = find_allowed(allowed, &line);
	parsed->kind = found->kind;
	parsed->error = parsed->kind ? check_options(&line, parsed->kind) : list_allowed(allowed);
	parsed->sa_key_file = line.values[COMMON_SA_KEY_FILE];
	if (take_ports(&line, prefix, parsed, &error) && !parsed->error)
		parsed->error = format("%s", error.text);

	count = 0;
	for (size_t i = 0; found->command && i < ARRAY_SIZE(passed_on); i++) {
		if (!line.values[passed_on[i].value] ||
		    !(found->command->takes & BIT(passed_on[i].value)))
			continue;
		append(&parsed->words, &count, passed_on[i].name);
		append(&parsed->words, &count, line.values[passed_on[i].value]);
	}
	for (int i = 0; i <= line.argc; i++)
		append(&parsed->words, &count, words[i]);
	free(words);
}

static struct conf_line *add_line(struct conf *conf, char *origin)
{
	conf->lines = array_grow(conf->lines, conf->count, sizeof(*conf->lines));
	conf->lines[conf->count] = (struct conf_line){ origin };
	return &conf->lines[conf->count++];
}

int conf_parse(const struct conf_command *allowed, const char *path, char *text, struct conf *conf,
	       struct steward_error *error)
{
	struct textfile file = { path, text };
	char *line;

	*conf = (struct conf){ text };
	while ((line = textfile_next_line(&file))) {
		if (conf->count == CONF_MAX_LINES)
			return steward_fail(error, -E2BIG,
					    "%s has more than the limit of %u commands",
					    path, CONF_MAX_LINES);
		parse_line(allowed, line, add_line(conf, format("%s:%u", path, file.line)));
	}
	return 0;
}

#define HOLD_PROFILE	"cc hold " CONF_PROFILE_PATH

int conf_load(const struct conf_command *allowed, const char *path, struct conf *conf,
	      struct steward_error *error)
{
	/* The parsed line points into this. */
	static char hold_profile[sizeof(HOLD_PROFILE)] = HOLD_PROFILE;
	char *text;
	int err;

	*conf = (struct conf){};
	if (path || !path_is_absent(CONF_PATH)) {
		err = textfile_read(path ?: CONF_PATH, CONF_MAX_SIZE, &text, error);
		if (err)
			return err;
		err = conf_parse(allowed, path ?: CONF_PATH, text, conf, error);
		if (err) {
			conf_free(conf);
			*conf = (struct conf){};
			return err;
		}
	}
	if (!path_is_absent(CONF_PROFILE_PATH))
		parse_line(allowed, hold_profile, add_line(conf, format(CONF_PROFILE_PATH)));
	return 0;
}

void conf_free(struct conf *conf)
{
	for (size_t i = 0; i < conf->count; i++) {
		struct conf_line *line = &conf->lines[i];

		free(line->origin);
		selector_free(&line->ports);
		selector_free(&line->prefix);
		free(line->words);
		free(line->error);
	}
	free(conf->lines);
	free(conf->text);
}

bool conf_selector_is_used(const struct selector *selector)
{
	size_t count;
	const struct port *ports = ports_known(&count);

	for (size_t i = 0; i < count; i++) {
		if (selector_matches(selector, &ports[i]))
			return true;
	}
	return false;
}

/* Beside a -C, a prefix gives the port's number, unless the line does. */
static bool prefix_allows(const struct conf_line *line, const struct port *port)
{
	size_t count;
	const struct port *ports = ports_known(&count);

	for (size_t i = 0; i < count; i++) {
		if (selector_matches(&line->prefix, &ports[i]) &&
		    (ports[i].num == port->num || selector_names(&line->ports, port, true)))
			return true;
	}
	return false;
}

static bool selects(const struct conf_line *line, const struct port *port)
{
	if (!selector_matches(&line->ports, port) || !prefix_allows(line, port) ||
	    (!line->ports.count && port->kind == IB_STEWARD_PORT_KIND_ROCE))
		return false;
	return selector_names(&line->ports, port, false) || !port_is_management(port);
}

bool conf_line_is_for(const struct conf *conf, const struct conf_line *line,
		      const struct port *port)
{
	/* The default profile yields to any line that holds one. */
	if (!strcmp(line->origin, CONF_PROFILE_PATH)) {
		for (const struct conf_line *other = conf->lines; other < line; other++) {
			if (other->kind == CONF_HOLD && !other->error && selects(other, port))
				return false;
		}
	}
	return selects(line, port);
}
