// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <unistd.h>

#include "userspace/lib/array.h"
#include "userspace/lib/keys.h"
#include "legacy.h"
#include "userspace/lib/textfile.h"

#define DEFAULT_CONFIG	"/etc/infiniband-diags/ibdiag.conf"
#define CONFIG_LIMIT	(1024 * 1024)
#define MAX_OPTIONS	32

static const struct legacy_option shared_options[] = {
	{ "config", 'z', "<config>", "read this after " DEFAULT_CONFIG },
	{ "Ca", 'C', "<ca>", "local device" },
	{ "Port", 'P', "<port>", "local port" },
	{ "timeout", 't', "<ms>", "how long each try waits" },
	{ "sm_port", 's', "<lid>", "LID of the subnet manager" },
	{ "m_key", 'y', "<key>", "M_Key" },
	{ "pkey-idx", 'Y', "<idx>", "index in the local P_Key table" },
	{ "errors", 'e', NULL, "changes nothing: errors are always shown" },
	{ "verbose", 'v', NULL, "changes nothing" },
	{ "debug", 'd', NULL, "changes nothing" },
	{ "help", 'h', NULL, "show this" },
	{ "version", 'V', NULL, "show the version" },
	{}
};

static const struct legacy_option address_options[] = {
	{ "Lid", 'L', NULL, "the destination is a LID" },
	{ "Guid", 'G', NULL, "the destination is a port GUID" },
	{}
};

static size_t add_options(const struct legacy_option **all, size_t count,
			  const struct legacy_option *more)
{
	while (more && more->name && count < MAX_OPTIONS)
		all[count++] = more++;
	return count;
}

static size_t list_options(const struct legacy_tool *tool, const struct legacy_option **all)
{
	size_t count = add_options(all, 0, tool->options);

	if (tool->addressed)
		count = add_options(all, count, address_options);
	return add_options(all, count, shared_options);
}

void legacy_usage(const struct legacy_tool *tool)
{
	const struct legacy_option *all[MAX_OPTIONS];
	size_t count = list_options(tool, all);

	fprintf(stderr, "\nUsage: %s [options] %s\n\nOptions:\n", tool->name, tool->usage);
	for (size_t i = 0; i < count; i++) {
		int width = fprintf(stderr, "  --%s", all[i]->name);

		if (isgraph(all[i]->letter))
			width += fprintf(stderr, ", -%c", all[i]->letter);
		if (all[i]->argument)
			width += fprintf(stderr, " %s", all[i]->argument);
		fprintf(stderr, "%*s  %s\n", max(24 - width, 0), "", all[i]->help);
	}
	if (tool->examples)
		fprintf(stderr, "\nExamples:\n%s\n", tool->examples);
	fputc('\n', stderr);
	exit(LEGACY_STATUS_USAGE);
}

static void fail(enum exit_status status __maybe_unused, const char *message)
{
	printf("%s: iberror: failed: %s\n", options.program, message);
	exit(LEGACY_STATUS_FAILED);
}

bool legacy_read_number(const char *text, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 0);
	return isdigit((unsigned char)*text) && !errno && !*end;
}

u64 legacy_number(const char *name, const char *text, u64 lowest, u64 highest)
{
	u64 value;

	if (!legacy_read_number(text, &value) || value < lowest || value > highest)
		die(STATUS_USAGE, "%s must be a number from %llu to %llu, not '%s'", name, lowest,
		    highest, text);
	return value;
}

/* If @value is no number, as in "-y -", asks on the terminal. */
static u64 read_key(const char *name, const char *value)
{
	char prompt[32], *typed;
	bool valid;
	u64 key;

	if (legacy_read_number(value, &key))
		return key;

	snprintf(prompt, sizeof(prompt), "%s: ", name);
	typed = getpass(prompt);
	valid = typed && legacy_read_number(typed, &key);
	if (typed)
		memzero_explicit(typed, strlen(typed));
	if (!valid)
		die(STATUS_USAGE, "%s is not a 64-bit number", name);
	return key;
}

/* To these tools port 0 means any. */
static void set_port(const char *text)
{
	options.port = legacy_number("port", text, 0, U8_MAX);
	if (!options.port)
		options.port = -1;
}

static void apply_setting(const char *path, const char *name, const char *value,
			  struct legacy_flags *flags)
{
	static char *device;

	if (!strcmp(name, "CA")) {
		free(device);
		device = allocated(strdup(value));
		options.device = device;
	} else if (!strcmp(name, "Port")) {
		set_port(value);
	} else if (!strcmp(name, "timeout")) {
		options.timeout_ms = legacy_number("timeout", value, 0, IB_STEWARD_MAX_TIMEOUT_MS);
	} else if (!strcmp(name, "m_key") && !legacy_read_number(value, &flags->mkey)) {
		die(STATUS_USAGE, "%s: m_key is not a 64-bit number", path);
	}
}

/* The file may hold keys, so the default one is often for root's eyes alone. */
static void read_config(const char *path, struct legacy_flags *flags)
{
	struct textfile file = { .path = path };
	struct steward_error error;
	char *text, *line;
	size_t len;

	if (access(path, R_OK))
		return;
	die_if_refused(textfile_read(path, CONFIG_LIMIT, &text, &error), &error);
	len = strlen(text);

	file.rest = text;
	while ((line = textfile_next_line(&file))) {
		char *name = strsep(&line, "=");

		if (line)
			apply_setting(path, text_unwrap(name), text_unwrap(line), flags);
	}
	wipe_and_free(text, len);
}

static bool apply_shared_option(const struct legacy_tool *tool, int letter,
				struct legacy_flags *flags)
{
	switch (letter) {
	case 'z':
		read_config(optarg, flags);
		break;
	case 'C':
		options.device = optarg;
		break;
	case 'P':
		set_port(optarg);
		break;
	case 'L':
	case 'G':
		flags->by_guid = letter == 'G';
		break;
	case 't':
		options.timeout_ms = legacy_number("timeout", optarg, 1, IB_STEWARD_MAX_TIMEOUT_MS);
		break;
	case 's':
		flags->sm_lid = legacy_number("the subnet manager's LID", optarg, 1, U32_MAX);
		break;
	case 'y':
		flags->mkey = read_key("M_Key", optarg);
		break;
	case 'Y':
		flags->pkey_index = legacy_number("P_Key index", optarg, 0, U16_MAX);
		break;
	case 'e':
	case 'd':
	case 'v':
		break;
	case 'V':
		fprintf(stderr, "%s BUILD VERSION: ibsteward %s\n", tool->name, IBSTEWARD_VERSION);
		exit(STATUS_DONE);
	case 'h':
	case '?':
		legacy_usage(tool);
	default:
		return false;
	}
	return true;
}

/* Options before the old tool's name win over the file, as those after it do. */
static void read_default_config(struct legacy_flags *flags)
{
	const struct options given = options;

	read_config(DEFAULT_CONFIG, flags);
	if (given.device)
		options.device = given.device;
	if (given.port >= 0)
		options.port = given.port;
	if (given.timeout_ms)
		options.timeout_ms = given.timeout_ms;
}

int legacy_parse(const struct legacy_tool *tool, int argc, char **argv, struct legacy_flags *flags)
{
	struct option known[MAX_OPTIONS + 1] = {};
	const struct legacy_option *all[MAX_OPTIONS];
	size_t count = list_options(tool, all);
	char letters[2 * MAX_OPTIONS + 1], *end = letters;
	int letter;

	options.program = tool->name;
	options.on_error = fail;
	*flags = (struct legacy_flags){ .pkey_index = -1 };

	for (size_t i = 0; i < count; i++) {
		known[i].name = all[i]->name;
		known[i].has_arg = all[i]->argument ? required_argument : no_argument;
		known[i].val = all[i]->letter;
		if (!isgraph(all[i]->letter))
			continue;
		*end++ = all[i]->letter;
		if (all[i]->argument)
			*end++ = ':';
	}
	*end = '\0';

	read_default_config(flags);
	if (tool->addressed)
		key_read(KEY_M, NULL, &flags->mkey);
	optind = 0;
	opterr = 1;
	while ((letter = getopt_long(argc, argv, letters, known, NULL)) != -1) {
		if (!apply_shared_option(tool, letter, flags))
			tool->option(letter, optarg);
	}
	return optind;
}
