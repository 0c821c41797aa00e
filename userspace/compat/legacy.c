// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "userspace/lib/array.h"
#include "legacy.h"
#include "userspace/lib/textfile.h"

#define DEFAULT_CONFIG	"/etc/infiniband-diags/ibdiag.conf"
#define CONFIG_LIMIT	(1024 * 1024)
#define STATUS_IBERROR	255

struct legacy_flags legacy_flags = { .pkey_index = -1 };
static const struct command *tool;

static const struct argp_option shared_rows[] = {
	{ "config", 'z', "<config>", 0, "read this after " DEFAULT_CONFIG },
	{ "Ca", 'C', "<ca>", 0, "local device" },
	{ "Port", 'P', "<port>", 0, "local port" },
	{ "timeout", 't', "<ms>", 0, "how long each try waits" },
	{ "sm_port", 's', "<lid>", 0, "LID of the subnet manager" },
	{ "m_key", 'y', "<key>", 0, "M_Key" },
	{ "pkey-idx", 'Y', "<idx>", 0, "index in the local P_Key table" },
	{ "errors", 'e', NULL, 0, "changes nothing: errors are always shown" },
	{ "verbose", 'v', NULL, 0, "changes nothing" },
	{ "debug", 'd', NULL, 0, "changes nothing" },
	{ "help", 'h', NULL, 0, "show this" },
	{ "version", 'V', NULL, 0, "show the version" },
	{}
};

static const struct argp_option address_rows[] = {
	{ "Lid", 'L', NULL, 0, "the destination is a LID" },
	{ "Guid", 'G', NULL, 0, "the destination is a port GUID" },
	{}
};

void legacy_usage(void)
{
	command_die_with_usage(tool);
}

static void fail(enum exit_status status __maybe_unused, const char *message)
{
	printf("%s: iberror: failed: %s\n", options.program, message);
	exit(STATUS_IBERROR);
}

u64 legacy_number(const char *name, const char *text, u64 lowest, u64 highest)
{
	u64 value;

	if (text_c_number(text, &value) || value < lowest || value > highest)
		die(STATUS_USAGE, "%s must be a number from %llu to %llu, not '%s'", name, lowest,
		    highest, text);
	return value;
}

bool legacy_take_key(char *text, u64 *key)
{
	bool valid = !text_c_number(text, key);

	memzero_explicit(text, strlen(text));
	return valid;
}

/* If @value is no number, as in "-y -", asks on the terminal. */
static u64 read_key(const char *name, char *value)
{
	char prompt[32], *typed;
	u64 key;

	if (legacy_take_key(value, &key))
		return key;

	snprintf(prompt, sizeof(prompt), "%s: ", name);
	typed = getpass(prompt);
	if (!typed || !legacy_take_key(typed, &key))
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

static void apply_setting(const char *path, const char *name, const char *value)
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
	} else if (!strcmp(name, "m_key") && text_c_number(value, &legacy_flags.mkey)) {
		die(STATUS_USAGE, "%s: m_key is not a 64-bit number", path);
	}
}

/* The file may hold keys, so the default one is often for root's eyes alone. */
static void read_config(const char *path)
{
	struct textfile file = { .path = path };
	struct steward_error error;
	char *text, *line;
	size_t len;

	if (path_is_absent(path) || (access(path, R_OK) && errno != ENOENT))
		return;
	die_if_refused(textfile_read(path, CONFIG_LIMIT, &text, &error), &error);
	len = strlen(text);

	file.rest = text;
	while ((line = textfile_next_line(&file))) {
		char *name = strsep(&line, "=");

		if (line)
			apply_setting(path, text_unwrap(name), text_unwrap(line));
	}
	wipe_and_free(text, len);
}

static void take_option(int letter, char *value)
{
	switch (letter) {
	case 'z':
		read_config(value);
		break;
	case 'C':
		options.device = value;
		break;
	case 'P':
		set_port(value);
		break;
	case 'L':
	case 'G':
		legacy_flags.by_guid = letter == 'G';
		break;
	case 't':
		options.timeout_ms = legacy_number("timeout", value, 1, IB_STEWARD_MAX_TIMEOUT_MS);
		break;
	case 's':
		legacy_flags.sm_lid = legacy_number("the subnet manager's LID", value, 1, U32_MAX);
		break;
	case 'y':
		legacy_flags.mkey = read_key("M_Key", value);
		break;
	case 'Y':
		legacy_flags.pkey_index = legacy_number("P_Key index", value, 0, U16_MAX);
		break;
	case 'V':
		fprintf(stderr, "%s BUILD VERSION: ibsteward %s\n", tool->name, IBSTEWARD_VERSION);
		exit(STATUS_DONE);
	case 'h':
		legacy_usage();
	}
}

const struct option_table legacy_options = { shared_rows, take_option };
const struct option_table legacy_address_options = { address_rows, take_option };

void legacy_prepare(const struct command *command, char **words)
{
	const struct options given = options;

	tool = command;
	options.program = command->name;
	options.on_error = fail;

	/* Options before the old tool's name win over the file, as those after it do. */
	read_config(DEFAULT_CONFIG);
	if (given.device)
		options.device = given.device;
	if (given.port >= 0)
		options.port = given.port;
	if (given.timeout_ms)
		options.timeout_ms = given.timeout_ms;
}
