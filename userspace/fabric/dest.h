/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Destinations. They are parsed first, which needs neither the module nor the
 * fabric, and resolved to ports once the whole command line has been accepted.
 */
#ifndef IBSTEWARD_DEST_H
#define IBSTEWARD_DEST_H

#include "userspace/lib/command.h"
#include "nodes.h"

#define DEST_MAX_NAMES		262144
#define DEST_MAX_FILE_SIZE	(64 << 20)

/* For --help. */
#define DEST_HELP								\
	"DEST is self, a LID, a range such as 3-2048, guid:0x..., gid:fe80::..., a\n"	\
	"host or switch name, a pattern such as 'oss*', a host list such as\n"		\
	"'gpu[001-064]', hcas, switches or all. It may also be several of these\n"	\
	"joined by commas, or @FILE holding a list of them or the output of\n"		\
	"ibnetdiscover, ibhosts or ibswitches.\n"

/* --exclude and --node-name-map */
extern const struct option_table dest_options;

enum dest_form {
	DEST_SELF,
	DEST_LID,
	DEST_RANGE,
	DEST_GUID,
	DEST_NODE_GUID,
	DEST_GID,
	DEST_ALL,
	DEST_HCAS,
	DEST_SWITCHES,
	DEST_NAME,
	DEST_PATTERN,
};

/* One destination, as written. Its form says which members count. */
struct dest_name {
	enum dest_form form;
	u32 first;	/* a range of LIDs, or one LID twice */
	u32 last;
	u64 guid;	/* of a port, or of a node with all its ports */
	u8 gid[STEWARD_GID_LEN];
	char *text;	/* a name or a pattern; the list that it is in owns it */
	bool listed;	/* it is one name of a host list */
	char *hint;	/* for what a set is missing, from dest_suggest(); or NULL */
};

/* Starts out zeroed. If they are @to_write, a name that may mean the wrong node is refused. */
struct dest_names {
	struct dest_name *names;
	size_t count;
	bool to_write;
};

/* A port to send to. Without an SA only its LID is known, and on RoCE only its GID. */
struct dest {
	struct node node;
	bool self;	/* it is the port that sends */
	bool has_gid;	/* MADs to it need a GRH */
	u8 gid[STEWARD_GID_LEN];
};

/* What some names stand for. */
struct dest_set {
	struct dest *dests;		/* in order of LID, each port once */
	size_t count;
	struct dest_name *missing;	/* named, other than by a range, and no port's */
	size_t missing_count;
	size_t unassigned;		/* LIDs inside ranges that no port has */
	bool sa_silent;			/* the SA is not worth waiting for again */
	char *partial;			/* why the names may stand for more ports, or NULL */
};

static inline bool dest_is_plain_name(const struct dest_name *name)
{
	return name->form == DEST_NAME && !name->listed;
}

static inline u64 dest_gid_guid(const struct dest_name *name)
{
	return get_unaligned_be64(name->gid + 8);
}

/* What --exclude gave. */
const struct dest_names *dest_exclusions(void);
bool dest_excludes_any(void);

/* These add to @names. dest_parse() takes one argument, dest_parse_list() a file's text. */
int dest_parse(struct dest_names *names, const char *argument, struct steward_error *error);
int dest_parse_list(struct dest_names *names, const char *path, char *text,
		    struct steward_error *error);
int dest_parse_line(struct dest_names *names, char *line, struct steward_error *error);
int dest_add(struct dest_names *names, const struct dest_name *name, struct steward_error *error);
/* A node as node_label() shows it: by its GUID, or else by a name that points to @label. */
struct dest_name dest_of_label(const char *label);
/* dest_parse() of each argument; a bad one is fatal. */
void dest_parse_arguments(struct dest_names *names, int argc, char **argv);
void dest_complete(int argc, char **argv);
/* Whether @names is one address, or one name. */
bool dest_is_single(const struct dest_names *names);
bool dest_names_have(const struct dest_names *names, enum dest_form form);
bool dest_names_have_text(const struct dest_names *names);
int dest_compare_names(const void *left, const void *right);
/* A sorted copy without repeats or overlapping ranges. Free only its array. */
struct dest_names dest_names_distinct(const struct dest_names *names);
void dest_names_free(struct dest_names *names);

/* The local port for congestion MADs to @names. */
const struct port *dest_choose_port(const struct dest_names *names);
/*
 * Dies if a name cannot exist on @port's fabric, if it needs an SA and there is
 * none, or if all names are ranges without a port in them. For names that are to
 * be written, also if they may stand for other ports than were meant.
 */
void dest_resolve(const struct port *port, const struct dest_names *names, struct dest_set *set);
/* The same, but a missing port is fatal too. */
void dest_resolve_all(const struct port *port, const struct dest_names *names,
		      struct dest_set *set);
/* The same, but a GUID that the SA cannot be asked about is just missing. */
void dest_resolve_guids(const struct port *port, const struct dest_names *names,
			struct dest_set *set);
void dest_set_free(struct dest_set *set);

/* "LID 3", "GUID 0x..." or "GID fe80::...". The caller frees the result. */
char *dest_format(const struct dest *dest);
char *dest_format_name(const struct dest_name *name);

#endif
