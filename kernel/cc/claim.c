// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two claims collide if they share a GUID, which covers the LIDs of an LMC and
 * paths from different local ports, or a LID, which covers a writer that had no
 * subnet administrator to ask. Equal LIDs on different fabrics only take turns.
 */
#include <linux/hash.h>
#include <linux/slab.h>

#include "cc/claim.h"

#define CLAIM_HASH_BITS	9

/**
 * struct steward_cc_port - wakes a port's writers
 * @port: which
 * @woken: claims that may try again
 * @work: lets them, under the port's lock, which a claim's last holder cannot take
 */
struct steward_cc_port {
	struct steward_port *port;
	struct list_head woken;
	struct work_struct work;
};

/* Guards the tables, and every list of claims. Nests inside a port's lock. */
static DEFINE_SPINLOCK(claims_lock);
static struct hlist_head claims[STEWARD_CC_NAMES][1 << CLAIM_HASH_BITS];

static struct hlist_head *bucket(const struct steward_cc_claim *claim, enum steward_cc_name by)
{
	return &claims[by][hash_64(claim->names[by], CLAIM_HASH_BITS)];
}

static struct steward_cc_claim *find_holder(const struct steward_cc_claim *claim)
{
	struct steward_cc_claim *holder;
	enum steward_cc_name by;

	for (by = 0; by < STEWARD_CC_NAMES; by++) {
		hlist_for_each_entry(holder, bucket(claim, by), nodes[by]) {
			if (holder->names[by] == claim->names[by])
				return holder;
		}
	}
	return NULL;
}

static bool take_or_wait(struct steward_cc_claim *claim)
{
	struct steward_cc_claim *holder = find_holder(claim);
	enum steward_cc_name by;

	lockdep_assert_held(&claims_lock);

	if (holder) {
		list_move_tail(&claim->wait, &holder->waiters);
		return false;
	}
	list_del_init(&claim->wait);
	for (by = 0; by < STEWARD_CC_NAMES; by++) {
		if (claim->names[by])
			hlist_add_head(&claim->nodes[by], bucket(claim, by));
	}
	return true;
}

void steward_cc_claim_init(struct steward_cc_claim *claim, struct steward_port *port,
			   void (*granted)(struct steward_cc_claim *claim))
{
	*claim = (struct steward_cc_claim){ .port = port, .granted = granted };
	INIT_LIST_HEAD(&claim->waiters);
	INIT_LIST_HEAD(&claim->wait);
}

bool steward_cc_claim_take(struct steward_cc_claim *claim, u64 guid, u32 lid)
{
	bool taken;

	lockdep_assert_held(&claim->port->lock);

	claim->names[STEWARD_CC_BY_GUID] = guid;
	claim->names[STEWARD_CC_BY_LID] = lid;
	spin_lock(&claims_lock);
	taken = take_or_wait(claim);
	spin_unlock(&claims_lock);
	return taken;
}

void steward_cc_claim_drop(struct steward_cc_claim *claim)
{
	struct steward_cc_claim *waiter, *next;
	enum steward_cc_name by;

	lockdep_assert_held(&claim->port->lock);

	spin_lock(&claims_lock);
	list_del_init(&claim->wait);
	for (by = 0; by < STEWARD_CC_NAMES; by++)
		hlist_del_init(&claim->nodes[by]);

	/* A waiter holds its port, and cannot let go without the lock held here. */
	list_for_each_entry_safe(waiter, next, &claim->waiters, wait) {
		list_move_tail(&waiter->wait, &waiter->port->cc->woken);
		queue_work(steward_wq, &waiter->port->cc->work);
	}
	spin_unlock(&claims_lock);
}

static struct steward_cc_claim *next_granted(struct steward_cc_port *cc)
{
	struct steward_cc_claim *claim;

	spin_lock(&claims_lock);
	do {
		claim = list_first_entry_or_null(&cc->woken, struct steward_cc_claim, wait);
	} while (claim && !take_or_wait(claim));
	spin_unlock(&claims_lock);
	return claim;
}

static void wake_claims(struct work_struct *work)
{
	struct steward_cc_port *cc = container_of(work, struct steward_cc_port, work);
	struct steward_cc_claim *claim;

	mutex_lock(&cc->port->lock);
	while ((claim = next_granted(cc)))
		claim->granted(claim);
	mutex_unlock(&cc->port->lock);
}

static int cc_add(struct steward_port *port)
{
	struct steward_cc_port *cc = kzalloc(sizeof(*cc), GFP_KERNEL);

	if (!cc)
		return -ENOMEM;
	cc->port = port;
	INIT_LIST_HEAD(&cc->woken);
	INIT_WORK(&cc->work, wake_claims);
	port->cc = cc;
	return 0;
}

static void cc_remove(struct steward_port *port)
{
	cancel_work_sync(&port->cc->work);
	kfree(port->cc);
}

const struct steward_feature steward_cc_feature = {
	.add = cc_add,
	.remove = cc_remove,
};
