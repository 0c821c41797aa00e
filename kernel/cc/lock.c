// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two writers collide if they share a GUID, which covers the LIDs of an LMC and
 * paths from different local ports, or a LID, which covers a writer that had no
 * subnet administrator to ask. Equal LIDs on different fabrics only take turns.
 */
#include <linux/hash.h>
#include <linux/slab.h>

#include "cc.h"
#include "lock.h"

#define HOLDERS_HASH_BITS	9

/* Wakes a port's writers. That takes the port's lock, which a node's last holder cannot take. */
struct steward_cc_port {
	struct steward_port *port;
	struct list_head woken;	/* writers that may try again */
	struct work_struct work;
};

/* Guards the tables, and every list of waiters. Nests inside a port's lock. */
static DEFINE_SPINLOCK(holders_lock);
static struct hlist_head holders[STEWARD_CC_NAMES][1 << HOLDERS_HASH_BITS];

static struct hlist_head *bucket(const struct steward_cc_lock *lock, enum steward_cc_lock_name by)
{
	return &holders[by][hash_64(lock->names[by], HOLDERS_HASH_BITS)];
}

static struct steward_cc_lock *find_holder(const struct steward_cc_lock *lock)
{
	struct steward_cc_lock *holder;
	enum steward_cc_lock_name by;

	for (by = 0; by < STEWARD_CC_NAMES; by++) {
		hlist_for_each_entry(holder, bucket(lock, by), nodes[by]) {
			if (holder->names[by] == lock->names[by])
				return holder;
		}
	}
	return NULL;
}

static bool take_or_wait(struct steward_cc_lock *lock)
{
	struct steward_cc_lock *holder = find_holder(lock);
	enum steward_cc_lock_name by;

	lockdep_assert_held(&holders_lock);

	if (holder) {
		list_move_tail(&lock->wait, &holder->waiters);
		return false;
	}
	list_del_init(&lock->wait);
	for (by = 0; by < STEWARD_CC_NAMES; by++) {
		if (lock->names[by])
			hlist_add_head(&lock->nodes[by], bucket(lock, by));
	}
	return true;
}

bool steward_cc_lock(struct steward_cc_lock *lock, struct steward_port *port, u64 guid, u32 lid,
		     void (*granted)(struct steward_cc_lock *lock))
{
	bool taken;

	lockdep_assert_held(&port->lock);
	*lock = (struct steward_cc_lock){
		.port = port,
		.granted = granted,
		.names = { [STEWARD_CC_BY_GUID] = guid, [STEWARD_CC_BY_LID] = lid },
		.waiters = LIST_HEAD_INIT(lock->waiters),
		.wait = LIST_HEAD_INIT(lock->wait),
	};

	spin_lock(&holders_lock);
	taken = take_or_wait(lock);
	spin_unlock(&holders_lock);
	return taken;
}

void steward_cc_unlock(struct steward_cc_lock *lock)
{
	struct steward_cc_lock *waiter, *next;
	enum steward_cc_lock_name by;

	if (!lock->port)
		return;
	lockdep_assert_held(&lock->port->lock);

	spin_lock(&holders_lock);
	list_del_init(&lock->wait);
	for (by = 0; by < STEWARD_CC_NAMES; by++)
		hlist_del_init(&lock->nodes[by]);

	/* A waiter holds its port, and cannot let go without the lock held here. */
	list_for_each_entry_safe(waiter, next, &lock->waiters, wait) {
		list_move_tail(&waiter->wait, &waiter->port->cc->woken);
		queue_work(steward_wq, &waiter->port->cc->work);
	}
	spin_unlock(&holders_lock);
}

static struct steward_cc_lock *next_granted(struct steward_cc_port *cc)
{
	struct steward_cc_lock *lock;

	spin_lock(&holders_lock);
	do {
		lock = list_first_entry_or_null(&cc->woken, struct steward_cc_lock, wait);
	} while (lock && !take_or_wait(lock));
	spin_unlock(&holders_lock);
	return lock;
}

static void wake_writers(struct work_struct *work)
{
	struct steward_cc_port *cc = container_of(work, struct steward_cc_port, work);
	struct steward_cc_lock *lock;

	mutex_lock(&cc->port->lock);
	while ((lock = next_granted(cc)))
		lock->granted(lock);
	mutex_unlock(&cc->port->lock);
}

static int cc_add(struct steward_port *port)
{
	struct steward_cc_port *cc = kzalloc(sizeof(*cc), GFP_KERNEL);

	if (!cc)
		return -ENOMEM;
	cc->port = port;
	INIT_LIST_HEAD(&cc->woken);
	INIT_WORK(&cc->work, wake_writers);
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
