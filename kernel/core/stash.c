// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "stash.h"

/* Virtual functions come and go with ever new GUIDs. Past this, the oldest entry is dropped. */
#define MAX_ENTRIES	512

struct stash_entry {
	struct list_head node;
	u64 guid;
	const char *name;
	size_t size;
	u8 state[];
};

static DEFINE_MUTEX(stash_lock);
static LIST_HEAD(entries);
static unsigned int entry_count;

static void drop_entry(struct stash_entry *entry)
{
	list_del(&entry->node);
	entry_count--;
	kvfree_sensitive(entry, struct_size(entry, state, entry->size));
}

void steward_stash_put(struct steward_port *port, const char *name, const void *state, size_t size)
{
	u64 guid = steward_port_guid(port);
	struct stash_entry *entry;

	if (!guid)
		return;
	entry = kvmalloc(struct_size(entry, state, size), GFP_KERNEL);
	if (!entry)
		return;
	entry->guid = guid;
	entry->name = name;
	entry->size = size;
	memcpy(entry->state, state, size);

	mutex_lock(&stash_lock);
	list_add(&entry->node, &entries);
	if (++entry_count > MAX_ENTRIES)
		drop_entry(list_last_entry(&entries, struct stash_entry, node));
	mutex_unlock(&stash_lock);
}

bool steward_stash_take(struct steward_port *port, const char *name, void *state, size_t size)
{
	u64 guid = steward_port_guid(port);
	struct stash_entry *entry;
	bool found = false;

	mutex_lock(&stash_lock);
	list_for_each_entry(entry, &entries, node) {
		found = entry->guid == guid && !strcmp(entry->name, name);
		if (found) {
			memcpy(state, entry->state, size);
			drop_entry(entry);
			break;
		}
	}
	mutex_unlock(&stash_lock);
	return found;
}

static void stash_exit(void)
{
	while (entry_count)
		drop_entry(list_first_entry(&entries, struct stash_entry, node));
}

const struct steward_feature steward_stash_feature = {
	.exit = stash_exit,
};
