// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/slab.h>

#include "core/work.h"
#include "recent.h"

#define BUCKET_BITS	12
/* 8,000 nodes with eight ports each. */
#define MOST_REQUESTS	65536

struct remembered {
	struct hlist_node in_bucket;
	struct list_head by_age;
	u64 fingerprint;
	u64 expires_ms;
	unsigned int repeats;
	u64 sequence;
};

/* The secret key keeps senders from choosing their bucket, or another's fingerprint. */
struct steward_recent {
	siphash_key_t key;
	struct list_head by_age;
	unsigned int count;
	DECLARE_HASHTABLE(buckets, BUCKET_BITS);
};

static struct steward_recent *recent_new(void)
{
	struct steward_recent *recent = kvzalloc(sizeof(*recent), GFP_KERNEL);

	if (!recent)
		return NULL;
	get_random_bytes(&recent->key, sizeof(recent->key));
	INIT_LIST_HEAD(&recent->by_age);
	hash_init(recent->buckets);
	return recent;
}

static void forget(struct steward_recent *recent, struct remembered *item)
{
	hash_del(&item->in_bucket);
	list_del(&item->by_age);
	recent->count--;
	kfree(item);
}

static void forget_old(struct steward_recent *recent, u64 now_ms)
{
	struct remembered *item, *next;

	list_for_each_entry_safe(item, next, &recent->by_age, by_age) {
		if (recent->count < MOST_REQUESTS && now_ms < item->expires_ms)
			break;
		forget(recent, item);
	}
}

static struct remembered *find(struct steward_recent *recent, u64 fingerprint)
{
	u64 now_ms = steward_now_ms();
	struct remembered *item;

	hash_for_each_possible(recent->buckets, item, in_bucket, fingerprint) {
		if (item->fingerprint == fingerprint && now_ms < item->expires_ms)
			return item;
	}
	return NULL;
}

static struct remembered *remember(struct steward_recent *recent, u64 fingerprint, u32 lifetime_ms)
{
	u64 now_ms = steward_now_ms();
	struct remembered *item;

	forget_old(recent, now_ms);
	item = kzalloc(sizeof(*item), GFP_KERNEL);
	if (!item)
		return NULL;
	item->fingerprint = fingerprint;
	item->expires_ms = now_ms + lifetime_ms;
	hash_add(recent->buckets, &item->in_bucket, fingerprint);
	list_add_tail(&item->by_age, &recent->by_age);
	recent->count++;
	return item;
}

/*
 * Remembers @request, which expects at least one repeat. *@recent is NULL at
 * first. Returns 0 if the request is new, -EEXIST if it is a repeat, or -ENOMEM.
 */
int steward_recent_add(struct steward_recent **recent,
		       const struct steward_recent_request *request)
{
	struct steward_recent *memory = *recent ?: recent_new();
	struct remembered *item;
	u64 fingerprint;

	if (!memory)
		return -ENOMEM;
	*recent = memory;

	fingerprint = siphash_3u64(request->lid, request->tid,
				   siphash(request->bytes, request->len, &memory->key),
				   &memory->key);
	item = find(memory, fingerprint);
	if (item) {
		if (!--item->repeats)
			forget(memory, item);
		return -EEXIST;
	}

	item = remember(memory, fingerprint, request->lifetime_ms);
	if (!item)
		return -ENOMEM;
	item->repeats = request->repeats;
	return 0;
}

/* Whether @sequence is the highest yet of @stream. Without memory, every one is. */
bool steward_recent_advance(struct steward_recent **recent, u64 stream, u64 sequence,
			    u32 lifetime_ms)
{
	struct steward_recent *memory = *recent ?: recent_new();
	u64 fingerprint, highest = 0;
	struct remembered *item;

	if (!memory)
		return true;
	*recent = memory;

	fingerprint = siphash_1u64(stream, &memory->key);
	item = find(memory, fingerprint);
	if (item) {
		highest = item->sequence;
		forget(memory, item);
	}
	item = remember(memory, fingerprint, lifetime_ms);
	if (item)
		item->sequence = max(highest, sequence);
	return sequence > highest;
}

void steward_recent_clear(struct steward_recent **recent)
{
	struct remembered *item, *next;

	if (!*recent)
		return;
	list_for_each_entry_safe(item, next, &(*recent)->by_age, by_age)
		kfree(item);
	kvfree(*recent);
	*recent = NULL;
}
