// SPDX-License-Identifier: GPL-2.0-only
/* on_terminal COMMAND...: runs it on a terminal of 80 columns, and prints what it wrote there. */
#include <err.h>
#include <pty.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct winsize size = { .ws_row = 24, .ws_col = 80 };
	int terminal, status;
	char buffer[4096];
	ssize_t len;
	pid_t child;

	if (argc < 2)
		errx(125, "usage: on_terminal COMMAND...");
	child = forkpty(&terminal, NULL, NULL, &size);
	if (child < 0)
		err(125, "forkpty");
	if (!child) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	while ((len = read(terminal, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, len, stdout);
	if (waitpid(child, &status, 0) < 0)
		err(125, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
