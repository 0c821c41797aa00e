// SPDX-License-Identifier: GPL-2.0-only
/* The SA's LinkRecord and PortInfoRecord tables, each the answer to one look-up. */
#include <linux/xarray.h>
#include <rdma/ib_sa.h>

#include "perf.h"

#define PORT_INFO_LMC	34

/**
 * struct table_reader - one table on its way into results
 * @job: which gets them
 * @batch: being filled, or NULL
 * @switches: by LID, the capabilities of each switch's port 0
 */
struct table_reader {
	struct steward_job *job;
	struct steward_table_batch *batch;
	struct xarray switches;
};

int steward_perf_check_port(const struct steward_port *port, struct steward_error *error)
{
	if (port->kind == IB_STEWARD_PORT_KIND_INFINIBAND)
		return 0;
	return steward_fail(error, -EOPNOTSUPP, "only InfiniBand subnets can be swept%s",
			    port->wire == STEWARD_WIRE_OPA ? ", not Omni-Path" : "");
}

static void hand_over(struct table_reader *reader)
{
	if (reader->batch)
		steward_job_add_result(reader->job, &reader->batch->head);
	reader->batch = NULL;
}

static struct steward_table_batch *batch_with_room(struct table_reader *reader)
{
	if (reader->batch && reader->batch->count == STEWARD_TABLE_BATCH)
		hand_over(reader);
	if (!reader->batch)
		reader->batch = steward_result_alloc(sizeof(*reader->batch));
	return reader->batch;
}

static void prepare_links(struct steward_xact *xact)
{
	steward_sa_prepare_query(xact, IB_SA_METHOD_GET_TABLE, IB_SA_ATTR_LINK_REC, 0,
				 sizeof(struct steward_link_record));
}

static int add_link(const u8 *wire, void *reader)
{
	struct steward_table_batch *batch = batch_with_room(reader);

	if (!batch)
		return -ENOMEM;
	memcpy(&batch->links[batch->count++], wire, sizeof(*batch->links));
	return 0;
}

static int read_links(struct steward_xact *xact, struct steward_job *job)
{
	struct table_reader reader = { .job = job };
	int err;

	err = steward_sa_read_table(xact, sizeof(struct steward_link_record), add_link, &reader);
	hand_over(&reader);
	return err;
}

const struct steward_sa_table steward_link_table = {
	.prepare = prepare_links,
	.read = read_links,
};

static void prepare_ports(struct steward_xact *xact)
{
	struct steward_port_record *record;

	record = (void *)steward_sa_prepare_query(xact, IB_SA_METHOD_GET_TABLE,
						  IB_SA_ATTR_PORT_INFO_REC,
						  STEWARD_PORT_RECORD_BY_OPTIONS, sizeof(*record));
	record->options = STEWARD_PORT_RECORD_TRUE_SPEEDS;
}

static int note_switch(const u8 *wire, void *context)
{
	const struct steward_port_record *record = (const void *)wire;
	struct table_reader *reader = context;
	u64 *capabilities;
	int err;

	if (record->port)
		return 0;
	capabilities = kmalloc(sizeof(*capabilities), GFP_KERNEL);
	if (!capabilities)
		return -ENOMEM;

	*capabilities = steward_port_record_capabilities(record);
	err = xa_insert(&reader->switches, be16_to_cpu(record->lid), capabilities, GFP_KERNEL);
	if (err)
		kfree(capabilities);
	return err == -EBUSY ? 0 : err;
}

static int add_port(const u8 *wire, void *context)
{
	const struct steward_port_record *record = (const void *)wire;
	struct table_reader *reader = context;
	struct steward_table_batch *batch = batch_with_room(reader);
	struct steward_port_entry *entry;
	const u64 *of_switch;

	if (!batch)
		return -ENOMEM;

	entry = &batch->ports[batch->count++];
	entry->lid = be16_to_cpu(record->lid);
	entry->port = record->port;
	entry->lmc = record->info[PORT_INFO_LMC] & 7;
	of_switch = xa_load(&reader->switches, entry->lid);
	steward_port_record_decode(record, of_switch ? *of_switch :
				   steward_port_record_capabilities(record), &entry->info);
	return 0;
}

/* Two passes, since nothing says that a switch's port 0 comes before its other ports. */
static int read_ports(struct steward_xact *xact, struct steward_job *job)
{
	const size_t len = sizeof(struct steward_port_record);
	struct table_reader reader = { .job = job };
	unsigned long lid;
	u64 *capabilities;
	int err;

	xa_init(&reader.switches);
	err = steward_sa_read_table(xact, len, note_switch, &reader);
	if (!err)
		err = steward_sa_read_table(xact, len, add_port, &reader);
	hand_over(&reader);

	xa_for_each(&reader.switches, lid, capabilities)
		kfree(capabilities);
	xa_destroy(&reader.switches);
	return err;
}

const struct steward_sa_table steward_port_table = {
	.prepare = prepare_ports,
	.read = read_ports,
};
