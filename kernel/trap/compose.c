// SPDX-License-Identifier: GPL-2.0-only
/* Filling a notice with what is true of the port, and refusing what is not. */
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_smi.h>

#include "core/link.h"
#include "send.h"

/* Subnet managers store these, or act on the port that they name. */
#define CHECKED_IDS \
	(STEWARD_NOTICE_LID_IDS | BIT_ULL(IB_STEWARD_A_NOTICE_ISSUER_GID) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_GID1) | BIT_ULL(IB_STEWARD_A_NOTICE_GID2) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_SYS_IMAGE_GUID) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK2) | \
	 BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK3))

static void describe_port(struct steward_port *port, const struct steward_link *link,
			  struct steward_record *own)
{
	static const u8 lids[] = {
		IB_STEWARD_A_NOTICE_ISSUER_LID, IB_STEWARD_A_NOTICE_LID,
		IB_STEWARD_A_NOTICE_LID1, IB_STEWARD_A_NOTICE_LID2
	};
	static const u8 gids[] = {
		IB_STEWARD_A_NOTICE_ISSUER_GID, IB_STEWARD_A_NOTICE_GID,
		IB_STEWARD_A_NOTICE_GID1, IB_STEWARD_A_NOTICE_GID2
	};
	struct ib_device *device = port->device;
	unsigned int i;
	u16 pkey;

	for (i = 0; i < ARRAY_SIZE(lids); i++)
		steward_record_set(own, lids[i], link->attr.lid);
	for (i = 0; i < ARRAY_SIZE(gids); i++)
		steward_record_set_bytes(own, gids[i], link->gid.raw, sizeof(link->gid.raw));
	steward_record_set(own, IB_STEWARD_A_NOTICE_PRODUCER, device->node_type);
	steward_record_set(own, IB_STEWARD_A_NOTICE_VENDOR_ID, device->attrs.vendor_id);
	steward_record_set(own, IB_STEWARD_A_NOTICE_DEVICE_ID, device->attrs.vendor_part_id);
	steward_record_set(own, IB_STEWARD_A_NOTICE_SYS_IMAGE_GUID,
			   be64_to_cpu(device->attrs.sys_image_guid));
	steward_record_set(own, IB_STEWARD_A_NOTICE_PORT, port->num);
	steward_record_set(own, IB_STEWARD_A_NOTICE_CAPABILITY_MASK, link->attr.port_cap_flags);
	steward_record_set(own, IB_STEWARD_A_NOTICE_CAPABILITY_MASK2, link->attr.port_cap_flags2);

	/* There is no offending packet: describe one that the port might send to itself. */
	steward_record_set(own, IB_STEWARD_A_NOTICE_METHOD, IB_MGMT_METHOD_GET);
	steward_record_set(own, IB_STEWARD_A_NOTICE_ATTRIBUTE, be16_to_cpu(IB_SMP_ATTR_PORT_INFO));
	steward_record_set(own, IB_STEWARD_A_NOTICE_DR_SLID,
			   steward_notice_permissive_lid(port->wire));
	steward_record_set(own, IB_STEWARD_A_NOTICE_SL, link->attr.sm_sl);
	steward_record_set(own, IB_STEWARD_A_NOTICE_QP1, 1);
	steward_record_set(own, IB_STEWARD_A_NOTICE_QP2, 1);
	steward_record_set(own, IB_STEWARD_A_NOTICE_QKEY, IB_QP1_QKEY);
	if (!ib_get_cached_pkey(device, port->num, 0, &pkey))
		steward_record_set(own, IB_STEWARD_A_NOTICE_PKEY, pkey);
}

/* What follows from the trap and from the fields that were given. */
static void describe_notice(const struct steward_notice_kind *kind,
			    const struct steward_record *notice, struct steward_record *own)
{
	u64 path_len = steward_record_get(notice, IB_STEWARD_A_NOTICE_PATH);

	steward_record_set(own, IB_STEWARD_A_NOTICE_GENERIC, kind->generic);
	steward_record_set(own, IB_STEWARD_A_NOTICE_TYPE, kind->type);
	steward_record_set(own, IB_STEWARD_A_NOTICE_OTHER_LOCAL_CHANGES,
			   steward_notice_flags_change(notice));
	steward_record_set(own, IB_STEWARD_A_NOTICE_HOPS, path_len);
	steward_record_set(own, IB_STEWARD_A_NOTICE_DIRECTED,
			   path_len || steward_record_get(notice, IB_STEWARD_A_NOTICE_HOPS));
	steward_record_set(own, IB_STEWARD_A_NOTICE_VALID, STEWARD_NOTICE_ALL_VALID);
}

static int ask_driver(struct steward_port *port, const struct steward_trap *trap, u64 ids,
		      struct steward_record *own, struct steward_error *error)
{
	bool given =
		steward_record_has(&trap->request.notice, IB_STEWARD_A_NOTICE_CAPABILITY_MASK3);
	u16 mask3;
	int err;

	if (!(ids & BIT_ULL(IB_STEWARD_A_NOTICE_CAPABILITY_MASK3)) ||
	    (given && trap->request.force))
		return 0;
	err = steward_trap_read_capability_mask3(port, &mask3, error);
	if (!err)
		steward_record_set(own, IB_STEWARD_A_NOTICE_CAPABILITY_MASK3, mask3);
	return err;
}

static bool is_true(const struct steward_link *link, const struct steward_record *notice,
		    const struct steward_record *own, unsigned int id)
{
	if (steward_record_field_equal(notice, own, id))
		return true;
	/* With an LMC the port has several. */
	return (STEWARD_NOTICE_LID_IDS & BIT_ULL(id)) &&
	       steward_record_get(notice, id) - link->attr.lid < BIT_ULL(link->attr.lmc);
}

static int check_truth(const struct steward_link *link, const struct steward_record *notice,
		       const struct steward_record *own, struct steward_error *error)
{
	unsigned int id;

	steward_record_for_each(notice, id) {
		const struct steward_field *field = &notice->schema->fields[id];

		if (!(CHECKED_IDS & BIT_ULL(id)) || is_true(link, notice, own, id))
			continue;
		if (field->form == STEWARD_FORM_GID)
			return steward_fail(error, -EINVAL,
					    "%s is not the port's own, %pI6c; that takes force",
					    field->name, link->gid.raw);
		if (field->form == STEWARD_FORM_HEX)
			return steward_fail(error, -EINVAL,
					    "%s is not the port's own, %#llx; that takes force",
					    field->name, steward_record_get(own, id));
		return steward_fail(error, -EINVAL,
				    "%s is not the port's own, %u; that takes force",
				    field->name, link->attr.lid);
	}
	return 0;
}

/* All that can be refused without knowing the port's state. */
static int check_request(struct steward_port *port, struct steward_trap *trap,
			 struct steward_error *error)
{
	const struct steward_record *notice = &trap->request.notice;
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);
	int err;

	if (!kind && !steward_record_has(notice, IB_STEWARD_A_NOTICE_TRAP))
		return steward_fail(error, -EINVAL, "no trap is named");
	if (!kind)
		return steward_fail(error, -EINVAL, "unknown trap %llu",
				    steward_record_get(notice, IB_STEWARD_A_NOTICE_TRAP));
	err = steward_notice_check_wire(kind, port->wire, error);
	if (err)
		return err;
	if (kind->reserved && !trap->request.force)
		return steward_fail(error, -EINVAL,
				    "trap %u is not a port's to send to its subnet manager; that takes force",
				    kind->trap);
	return steward_notice_encode(port->wire, notice, trap->bytes, error);
}

static int complete_notice(struct steward_port *port, const struct steward_link *link,
			   struct steward_trap *trap, struct steward_error *error)
{
	struct steward_record own, *notice = &trap->request.notice;
	const struct steward_notice_kind *kind = steward_notice_kind_of(notice);
	u64 ids = steward_notice_ids(kind, port->wire);
	unsigned int id;
	int err;

	steward_record_init(&own, &steward_notice_schema);
	describe_port(port, link, &own);
	describe_notice(kind, notice, &own);
	err = ask_driver(port, trap, ids, &own, error);
	if (!err && !trap->request.force)
		err = check_truth(link, notice, &own, error);
	if (err)
		return err;

	steward_record_for_each(&own, id) {
		if ((ids & BIT_ULL(id)) && !steward_record_has(notice, id))
			steward_record_copy_field(notice, &own, id);
	}
	return steward_notice_encode(port->wire, notice, trap->bytes, error);
}

int steward_trap_compose(struct steward_port *port, const struct steward_link *link,
			 struct steward_trap *trap, struct steward_error *error)
{
	int able = steward_port_able(port, IB_STEWARD_ABILITY_TRAP, link, error);
	int err;

	/* "Never on this port" comes before a bad request, and that before "not now". */
	if (able == -EOPNOTSUPP)
		return able;
	err = check_request(port, trap, error);
	if (err)
		return err;
	if (able)
		return able;
	err = complete_notice(port, link, trap, error);
	if (err)
		return err;

	/* From here on the record shows what the subnet manager will see, zeros too. */
	steward_notice_decode(port->wire, trap->bytes, &trap->request.notice);
	steward_record_drop_secrets(&trap->request.notice);
	return steward_addr_sm(port, link, &trap->sm, error);
}

struct steward_trap *steward_trap_prepare(struct steward_port *port,
					  const struct steward_trap_request *request,
					  struct steward_error *error)
{
	struct steward_trap *trap;
	struct steward_link link;
	int err;

	err = steward_link_query(port, &link, error);
	if (err)
		return ERR_PTR(err);
	trap = steward_trap_alloc(request);
	if (!trap)
		return ERR_PTR(steward_fail(error, -ENOMEM, "out of memory"));
	err = steward_trap_compose(port, &link, trap, error);
	if (err) {
		steward_trap_free(trap);
		return ERR_PTR(err);
	}
	return trap;
}
