// SPDX-License-Identifier: GPL-2.0-only
#include "line.h"

const struct argp_option common_options[COMMON_OPTIONS + 1] = {
	[COMMON_DEVICE] = { "device", 'C', "PORTS", 0,
			    "use these local ports: mlx5_0, mlx5_0/1, 'mlx5_*' or a list", 1 },
	[COMMON_PORT] = { "port", 'P', "PORT", 0,
			  "use this port. By default the first able one sends, and all are shown" },
	[COMMON_TIMEOUT] = { "timeout", 't', "MS", 0,
			     "wait this long for each answer from the fabric (1000)", 2 },
	[COMMON_RETRIES] = { "retries", OPTION_FIRST, "N", 0,
			     "ask a silent or busy node again this often (2, or 5 if there are many)"
	},
	[COMMON_SA_KEY_FILE] = { "sa-key-file", OPTION_FIRST + 2, "FILE", 0,
				 "the key for queries to the SA; or set IBSTEWARD_SA_KEY" },
	[COMMON_JSON] = { "json", 'j', NULL, 0, "print JSON" },
	[COMMON_BRIEF] = { "brief", OPTION_FIRST + 3, NULL, 0,
			   "say it in few words, where a command has such a form" },
	[COMMON_DRY_RUN] = { "dry-run", OPTION_FIRST + 1, NULL, 0,
			     "say what would change, and change nothing" },
	[COMMON_HELP] = { "help", 'h', NULL, 0, "explain the command", 3 },
	[COMMON_VERSION] = { "version", 'V', NULL, 0, "print the version" },
};

/* Returns which common option @word is, or -1, and any value that is part of the word. */
static int match_option(const char *word, const char **value)
{
	int i;

	for (i = 0; i < COMMON_OPTIONS && word[0] == '-'; i++) {
		size_t len = strlen(common_options[i].name);
		const char *rest = NULL;

		if (word[1] == '-' && !strncmp(word + 2, common_options[i].name, len) &&
		    (!word[2 + len] || word[2 + len] == '='))
			rest = word[2 + len] ? word + 3 + len : "";
		else if (word[1] == common_options[i].key)
			rest = word + 2;

		if (rest && (!*rest || common_options[i].arg)) {
			/* After "=", an empty value counts: it must not eat the next word. */
			*value = *rest || strchr(word, '=') ? rest : NULL;
			return i;
		}
	}
	return -1;
}

int line_incomplete_option(const struct line *line)
{
	const char *value;

	return match_option(line->incomplete, &value);
}

/* Makes "-C" of "-jC". */
static void take_joined_flags(char **word, struct line *line)
{
	const char *value;
	int flag;

	while ((*word)[0] == '-' && isalpha((u8)(*word)[1]) && isalpha((u8)(*word)[2])) {
		flag = match_option((char []){ '-', (*word)[1], '\0' }, &value);
		if (flag < 0 || common_options[flag].arg ||
		    match_option((char []){ '-', (*word)[2], '\0' }, &value) < 0)
			return;
		line->values[flag] = "";
		*++*word = '-';
	}
}

/*
 * The common options are lifted out before argp sees the rest. They may stand
 * before the command is known, and must not make a command's abbreviations
 * ambiguous: "events --t" is --trap, and "cc apply --r" is not --retries.
 */
void line_split(char **words, bool (*is_foreign)(const char *name), struct line *line)
{
	bool verbatim = false;
	const char *value;
	int option;

	line->argv = words;
	for (; *words; words++) {
		if (!verbatim)
			take_joined_flags(words, line);
		option = verbatim ? -1 : match_option(*words, &value);
		if (option < 0) {
			verbatim |= !strcmp(*words, "--") ||
				    (!line->argc && is_foreign && is_foreign(*words));
			line->argv[line->argc++] = *words;
		} else if (!common_options[option].arg || value) {
			line->values[option] = value ?: "";
		} else if (words[1]) {
			line->values[option] = *++words;
		} else {
			line->incomplete = *words;
		}
	}
	line->argv[line->argc] = NULL;
}

void line_apply_options(const struct line *line)
{
	const char *const *values = line->values;

	if (line->incomplete)
		die_usage("%s needs a value", line->incomplete);

	options.device = values[COMMON_DEVICE];
	options.json = values[COMMON_JSON];
	options.sa_key_file = values[COMMON_SA_KEY_FILE];
	options.brief = values[COMMON_BRIEF];
	options.dry_run = values[COMMON_DRY_RUN];
	if (values[COMMON_PORT])
		options.port = parse_number("-P", values[COMMON_PORT], 0, INT_MAX);
	if (values[COMMON_TIMEOUT])
		options.timeout_ms = parse_ms("-t", values[COMMON_TIMEOUT], 1,
					      IB_STEWARD_MAX_TIMEOUT_MS);
	if (values[COMMON_RETRIES])
		options.retries = parse_number("--retries", values[COMMON_RETRIES], 0,
					       IB_STEWARD_MAX_RETRIES);
}
