// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/slab.h>

#include "core/work.h"
#include "recent.h"

#define BUCKET_BITS	10
/* A burst from 2,000 nodes, eight times over. */
#define MOST_REQUESTS	16384

struct remembered {
	struct hlist_node in_bucket;
	struct list_head by_age;
	u64 fingerprint;
	u64 expires_ms;
	unsigned int repeats;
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

static bool is_repeat(struct steward_recent *recent, u64 fingerprint, u64 now_ms)
{
	struct remembered *item;

	hash_for_each_possible(recent->buckets, item, in_bucket, fingerprint) {
		if (item->fingerprint != fingerprint || now_ms >= item->expires_ms)
			continue;
		if (!--item->repeats)
			forget(recent, item);
		return true;
	}
	return false;
}

/*
 * Remembers @request, which expects at least one repeat. *@recent is NULL at
 * first. Returns 0 if the request is new, -EEXIST if it is a repeat, or -ENOMEM.
 */
int steward_recent_add(struct steward_recent **recent,
		       const struct steward_recent_request *request)
{
	struct steward_recent *memory = *recent ?: recent_new();
	u64 fingerprint, now_ms = steward_now_ms();
	struct remembered *item;

	if (!memory)
		return -ENOMEM;
	*recent = memory;

	fingerprint = siphash_3u64(request->lid, request->tid,
				   siphash(request->bytes, request->len, &memory->key),
				   &memory->key);
	if (is_repeat(memory, fingerprint, now_ms))
		return -EEXIST;

	forget_old(memory, now_ms);
	item = kmalloc(sizeof(*item), GFP_KERNEL);
	if (!item)
		return -ENOMEM;
	item->fingerprint = fingerprint;
	item->expires_ms = now_ms + request->lifetime_ms;
	item->repeats = request->repeats;
	hash_add(memory->buckets, &item->in_bucket, fingerprint);
	list_add_tail(&item->by_age, &memory->by_age);
	memory->count++;
	return 0;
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
