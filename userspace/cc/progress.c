// SPDX-License-Identifier: GPL-2.0-only
#include <sys/ioctl.h>
#include <unistd.h>

#include "progress.h"

#define BAR	"##############################"
/* The terminal's echo of a Ctrl-C. */
#define ECHO_WIDTH	2

bool progress_wanted(void)
{
	return isatty(STDERR_FILENO);
}

void progress_show(struct progress *progress, u32 done, u32 total)
{
	const int length = strlen(BAR);
	struct winsize window = {};
	char line[100];
	int width;

	width = snprintf(line, sizeof(line), "%s [%-*.*s] %u/%u", progress->activity, length,
			 (int)((u64)length * done / max(total, 1)), BAR, done, total);
	if (progress->failed)
		width += snprintf(line + width, sizeof(line) - width, ", %u failed",
				  progress->failed);
	/* A line that wrapped could not be overwritten. */
	if (!ioctl(STDERR_FILENO, TIOCGWINSZ, &window) && window.ws_col > ECHO_WIDTH)
		width = min(width, window.ws_col - ECHO_WIDTH - 1);
	fprintf(stderr, "\r%.*s", width, line);
	progress->width = width;
}

void progress_clear(struct progress *progress)
{
	if (progress->width)
		fprintf(stderr, "\r%*s\r", progress->width + ECHO_WIDTH, "");
	progress->width = 0;
}
