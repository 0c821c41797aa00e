/* SPDX-License-Identifier: GPL-2.0-only */
/* Prometheus's text format, or with -j the same as one JSON document. */
#ifndef IBSTEWARD_WATCH_PROMETHEUS_H
#define IBSTEWARD_WATCH_PROMETHEUS_H

#include "cli.h"

struct metric {
	const char *name;	/* without the prefix; a counter if it ends in _total */
	const char *help;
	bool thousandths;	/* values are given in thousandths of the name's unit */
};

/* Lists of these end with an entry that has no name. One without a value is left out. */
struct label {
	const char *name;
	const char *value;
};

void prometheus_begin(void);
/* A metric's samples must follow each other. One that has none does not appear. */
void prometheus_sample(const struct metric *metric, const struct label *labels, u64 value);
void prometheus_real(const struct metric *metric, const struct label *labels, double value);
void prometheus_end(void);

#endif
