// SPDX-License-Identifier: GPL-2.0-only
/* Any file as boot.conf. Each line is either a command or has an error. */
#include <assert.h>

#include "userspace/cmd/commands.h"
#include "userspace/config/conf.h"
#include "userspace/lib/textfile.h"
#include "fuzz.h"

static const struct conf_command allowed[] = {
	{ &port_set_command, CONF_SETTINGS },
	{ &cc_hold_command, CONF_HOLD },
	{ &notice_forward_command, CONF_INFORM },
	{}
};

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct port port = { .device = "mlx5_0", .num = 1 };
	struct steward_error error;
	struct conf conf;
	char *text;

	if (textfile_decode("file", data, size, &text, &error))
		return 0;
	conf_parse(allowed, "file", text, &conf, &error);
	for (size_t i = 0; i < conf.count; i++) {
		const struct conf_line *line = &conf.lines[i];

		assert(line->error || (line->kind && line->words[0] && line->words[1]));
		/* glibc takes exponential time over nested groups. */
		if (!memchr(data, '(', size))
			selector_matches(&line->ports, &port);
	}
	conf_free(&conf);
	return 0;
}
