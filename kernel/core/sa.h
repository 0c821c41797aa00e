/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Questions to the subnet administrator, asked on the caller's transaction:
 * address it with steward_addr_sa(), prepare, submit, and read in its callback.
 * A client's question is asked by a job of its own.
 */
#ifndef STEWARD_CORE_SA_H
#define STEWARD_CORE_SA_H

#include "job.h"
#include "xact.h"

/*
 * ib_mad does not extend a time-out while segments arrive, and the NodeRecords
 * of 20,000 ports are 11,200 segments.
 */
#define STEWARD_SA_TABLE_TIMEOUT_MS	10000

/* A port as the SA knows it. */
struct steward_node {
	u64 guid;	/* port GUID */
	u32 lid;	/* base LID */
	u32 vendor_id;	/* the OUI of its vendor */
	enum ib_steward_node_type type;
	u8 ports;	/* how many its node has */
};

/* Returns the zeroed record, in which to fill in the @components that select. */
u8 *steward_sa_prepare_query(struct steward_xact *xact, u8 method, u16 attribute,
			     u64 components, size_t len);
/* The transaction's result, or -ENOENT if the SA has no such record. */
int steward_sa_result(const struct steward_xact *xact);
/* After a GetTable that has succeeded: calls @each for its records, until one fails. */
int steward_sa_read_table(struct steward_xact *xact, size_t record_len,
			  int (*each)(const u8 *record, void *context), void *context);

/* Needs no key, and only a master answers it. */
void steward_sa_prepare_class_port_info(struct steward_xact *xact);
/* Whether the answer shows that no SA runs at the address; if so, @error says that. */
bool steward_sa_absent(const struct steward_xact *xact, struct steward_error *error);

/* By port GUID if that is not 0, else by any of the port's LIDs. */
void steward_sa_prepare_node(struct steward_xact *xact, u32 lid, u64 guid);
/* Returns -ENOENT if the SA knows no such port, or the transaction's error. */
int steward_sa_read_node(struct steward_xact *xact, struct steward_node *node);

void steward_sa_prepare_nodes(struct steward_xact *xact);
/* The answer holds no more than so many. */
size_t steward_sa_max_nodes(const struct steward_xact *xact);
/* Calls @each for every port, until it returns an error. */
int steward_sa_read_nodes(struct steward_xact *xact,
			  int (*each)(const struct steward_node *node, void *context),
			  void *context);

/* From @link to @gid, or to @lid if @gid is NULL; @pkey 0 lets the SA choose. */
void steward_sa_prepare_path(struct steward_xact *xact, const struct steward_link *link,
			     const union ib_gid *gid, u32 lid, u16 pkey);
/* Sets the LID, SL and P_Key index of @addr. Returns -ENOENT if there is no path. */
int steward_sa_read_path(struct steward_xact *xact, struct steward_addr *addr);

/* A whole table of other records than nodes'. @read turns the answer into the job's results. */
struct steward_sa_table {
	void (*prepare)(struct steward_xact *xact);
	int (*read)(struct steward_xact *xact, struct steward_job *job);
};

/*
 * The one question of a job. It is for NodeRecords, unless one of the first two
 * members is set. Without a LID or a GUID, all are wanted.
 */
struct steward_lookup {
	bool class_port_info;
	const struct steward_sa_table *table;
	u32 lid;
	u64 guid;
	u64 key;			/* the SA key, or 0 */
	unsigned int timeout_ms;	/* for each try, or 0 for what suits the question */
	unsigned int retries;
};

/* One record of the answer, as it came. */
struct steward_lookup_result {
	struct steward_result head;
	const struct steward_layout *layout;
	u8 wire[];
};

/* Returns the job, not yet started, or an ERR_PTR. */
struct steward_job *steward_lookup_job(struct steward_port *port,
				       const struct steward_lookup *question,
				       struct steward_error *error);

#endif
