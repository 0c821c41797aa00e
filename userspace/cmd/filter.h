/* SPDX-License-Identifier: GPL-2.0-only */
/* InformInfo filters on the command line. */
#ifndef IBSTEWARD_FILTER_H
#define IBSTEWARD_FILTER_H

#include "kernel/schema/inform.h"

/* For --help. */
#define FILTER_HELP									\
	"Fields, each a wildcard if left out:\n"					\
	"  trap=N|NAME  producer=N|NAME                 generic notices\n"		\
	"  generic=0  vendor_id=N  device_id=N          vendors' notices instead\n"	\
	"  type=N|NAME                                  either kind\n"			\
	"  issuer_lid=N[-N]  or  issuer_gid=GID         who issued the notice\n"

/* All three die on bad input. @filter is of steward_filter_schema. */
void filter_parse_trap(struct steward_record *filter, const char *text);
/* One FIELD=VALUE. */
void filter_parse(struct steward_record *filter, const char *word);
/* Refuses fields that contradict each other. */
void filter_check(const struct steward_record *filter);
void filter_complete(int argc, char **argv);

#endif
