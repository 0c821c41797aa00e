// SPDX-License-Identifier: GPL-2.0-only
/* `port keep`: carries the ports' evidence from one load of the module to the next. */
#include <unistd.h>

#include "userspace/lib/format.h"
#include "userspace/lib/store.h"
#include "userspace/lib/textfile.h"
#include "userspace/nl/evidence.h"
#include "commands.h"

static bool share_an_adapter(const struct evidence_list *a, const struct evidence_list *b)
{
	for (size_t i = 0; i < a->count * b->count; i++) {
		if (evidence_get(&a->ports[i / b->count], IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID) ==
		    evidence_get(&b->ports[i % b->count], IB_STEWARD_A_EVIDENCE_OWNER_NODE_GUID))
			return true;
	}
	return false;
}

static void fetch(struct evidence_list *list)
{
	struct steward_error error;

	evidence_free(list);
	if (evidence_fetch(list, &error))
		die(STATUS_FAILED, "%s", error.text);
}

/* A file that shares no adapter with this node has come with a copied disk image. */
static int restore(const char *path, const struct evidence_list *present, char **text,
		   struct steward_error *error)
{
	struct evidence_list saved = {};
	int err;

	err = textfile_read(path, EVIDENCE_MAX_FILE_SIZE, text, error) ?:
	      evidence_parse(&saved, *text, error);
	if (!err && share_an_adapter(&saved, present)) {
		for (size_t i = 0; !err && i < saved.count; i++)
			err = evidence_restore(&saved.ports[i], error);
	}
	evidence_free(&saved);
	return err;
}

/* Left in place, a damaged file would keep anything from being saved again. */
static void set_aside(const char *path, int err, const struct steward_error *error)
{
	char *aside = format("%s.damaged", path);

	if ((err != -EINVAL && err != -ERANGE && err != -E2BIG) || rename(path, aside))
		die(STATUS_FAILED, "%s: %s", path, error->text);
	complain("%s: %s; it is now %s", path, error->text, aside);
	free(aside);
}

static int run_port_keep(int argc, char **argv)
{
	char *path = store_path("ports.json"), *old = NULL, *text;
	struct evidence_list list = {};
	struct steward_error error;
	int err = 0;

	fetch(&list);
	/* The adapters' drivers may be yet to come. */
	if (!list.count)
		goto out;
	if (store_prepare(&error))
		die(STATUS_FAILED, "%s", error.text);
	if (!access(path, F_OK))
		err = restore(path, &list, &old, &error);
	if (err)
		set_aside(path, err, &error);

	/* What is saved now must not come back as an earlier load's. */
	for (size_t i = 0; i < list.count; i++) {
		list.ports[i].count = 0;
		if (evidence_restore(&list.ports[i], &error))
			die(STATUS_FAILED, "%s", error.text);
	}
	fetch(&list);
	text = evidence_format(&list);
	if ((err || !old || strcmp(old, text)) && store_replace(path, text, &error))
		die(STATUS_FAILED, "%s", error.text);
	free(text);
out:
	evidence_free(&list);
	free(old);
	free(path);
	return err ? STATUS_FAILED : STATUS_DONE;
}

const struct command port_keep_command = {
	.name = "port keep",
	.summary = "keep what was found through a reload or a reboot",
	.help =
"Gives the module what an earlier load of it found on each port, and then saves\n"
"what it now knows in /var/lib/ibsteward/ports.json. The installed udev rule and\n"
"units run this whenever it is needed.\n",
	.run = run_port_keep,
};
