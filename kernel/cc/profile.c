// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "cc/profile.h"

/* Guards the list and changes of the era. Nests inside a port's lock. */
static DEFINE_MUTEX(orphans_lock);
static LIST_HEAD(orphans);

/* Lets a release reach the profile of a port that is just coming or going. */
static unsigned int era;

static void profile_free(struct kref *ref)
{
	struct steward_profile *profile = container_of(ref, struct steward_profile, ref);

	steward_cc_state_free(profile->wish.state);
	kfree_sensitive(profile);
}

struct steward_profile *steward_profile_get(struct steward_profile *profile)
{
	kref_get(&profile->ref);
	return profile;
}

void steward_profile_put(struct steward_profile *profile)
{
	if (profile)
		kref_put(&profile->ref, profile_free);
}

struct steward_profile *steward_profile_create(const struct steward_hold_wish *wish, u64 guid,
					       enum steward_wire wire)
{
	struct steward_profile *profile = kzalloc(sizeof(*profile), GFP_KERNEL);

	if (!profile)
		return NULL;
	profile->wish = *wish;
	profile->guid = guid;
	profile->wire = wire;
	profile->era = READ_ONCE(era);
	kref_init(&profile->ref);
	steward_profile_put(steward_profile_adopt(guid, wire));
	return profile;
}

bool steward_profile_any_orphan(void)
{
	return !list_empty(&orphans);
}

struct steward_profile *steward_profile_adopt(u64 guid, enum steward_wire wire)
{
	struct steward_profile *profile, *found = NULL;

	mutex_lock(&orphans_lock);
	list_for_each_entry(profile, &orphans, node) {
		if (profile->guid == guid && profile->wire == wire) {
			list_del(&profile->node);
			found = profile;
			break;
		}
	}
	mutex_unlock(&orphans_lock);
	return found;
}

void steward_profile_orphan(struct steward_profile *profile)
{
	mutex_lock(&orphans_lock);
	if (steward_profile_released(profile))
		steward_profile_put(profile);
	else
		list_add(&profile->node, &orphans);
	mutex_unlock(&orphans_lock);
}

bool steward_profile_released(const struct steward_profile *profile)
{
	return profile->era != READ_ONCE(era);
}

unsigned int steward_profile_release_all(void)
{
	struct steward_profile *profile, *next;
	unsigned int count = 0;

	mutex_lock(&orphans_lock);
	WRITE_ONCE(era, era + 1);
	list_for_each_entry_safe(profile, next, &orphans, node) {
		list_del(&profile->node);
		steward_profile_put(profile);
		count++;
	}
	mutex_unlock(&orphans_lock);
	return count;
}
