// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hashtable.h>
#include <linux/jiffies.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/slab.h>

#include "seen.h"

#define BUCKET_BITS	10
/* A burst from 2,000 nodes, eight times over. */
#define MOST_ENTRIES	16384

struct entry {
	struct hlist_node in_bucket;
	struct list_head by_age;
	u64 fingerprint;
	u64 expires;
	unsigned int repeats;
};

/* The secret key keeps senders from choosing their bucket, or another's fingerprint. */
struct steward_seen {
	siphash_key_t key;
	struct list_head by_age;
	unsigned int count;
	DECLARE_HASHTABLE(buckets, BUCKET_BITS);
};

static struct steward_seen *seen_new(void)
{
	struct steward_seen *seen = kvzalloc(sizeof(*seen), GFP_KERNEL);

	if (!seen)
		return NULL;
	get_random_bytes(&seen->key, sizeof(seen->key));
	INIT_LIST_HEAD(&seen->by_age);
	hash_init(seen->buckets);
	return seen;
}

static void forget(struct steward_seen *seen, struct entry *entry)
{
	hash_del(&entry->in_bucket);
	list_del(&entry->by_age);
	seen->count--;
	kfree(entry);
}

static void forget_old(struct steward_seen *seen, u64 now)
{
	struct entry *entry, *next;

	list_for_each_entry_safe(entry, next, &seen->by_age, by_age) {
		if (seen->count < MOST_ENTRIES && time_before64(now, entry->expires))
			break;
		forget(seen, entry);
	}
}

static bool is_repeat(struct steward_seen *seen, u64 fingerprint, u64 now)
{
	struct entry *entry;

	hash_for_each_possible(seen->buckets, entry, in_bucket, fingerprint) {
		if (entry->fingerprint != fingerprint || !time_before64(now, entry->expires))
			continue;
		if (!--entry->repeats)
			forget(seen, entry);
		return true;
	}
	return false;
}

/**
 * steward_seen_add - remember a request, unless it is a repeat
 * @seen: the memory; NULL at first, and allocated here
 * @sighting: the request, which expects at least one repeat
 *
 * Return: 0 if it is new, -EEXIST if it is a repeat, or -ENOMEM.
 */
int steward_seen_add(struct steward_seen **seen, const struct steward_sighting *sighting)
{
	struct steward_seen *memory = *seen ?: seen_new();
	u64 fingerprint, now = get_jiffies_64();
	struct entry *entry;

	if (!memory)
		return -ENOMEM;
	*seen = memory;

	fingerprint = siphash_3u64(sighting->lid, sighting->tid,
				   siphash(sighting->bytes, sighting->len, &memory->key),
				   &memory->key);
	if (is_repeat(memory, fingerprint, now))
		return -EEXIST;

	forget_old(memory, now);
	entry = kmalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return -ENOMEM;
	entry->fingerprint = fingerprint;
	entry->expires = now + sighting->lifetime;
	entry->repeats = sighting->repeats;
	hash_add(memory->buckets, &entry->in_bucket, fingerprint);
	list_add_tail(&entry->by_age, &memory->by_age);
	memory->count++;
	return 0;
}

void steward_seen_clear(struct steward_seen **seen)
{
	struct entry *entry, *next;

	if (!*seen)
		return;
	list_for_each_entry_safe(entry, next, &(*seen)->by_age, by_age)
		kfree(entry);
	kvfree(*seen);
	*seen = NULL;
}
