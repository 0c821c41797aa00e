/* SPDX-License-Identifier: GPL-2.0-only */
/* What the management classes look like on each kind of fabric. */
#ifndef STEWARD_MAD_MAD_H
#define STEWARD_MAD_MAD_H

#include "layout.h"
#include "schema/wire.h"

enum steward_class {
	STEWARD_CLASS_SM,
	STEWARD_CLASS_SA,
	STEWARD_CLASS_CC,
	STEWARD_CLASS_PERF,
	STEWARD_CLASS_NVIDIA,
	STEWARD_CLASSES
};

/* The header of one class on one wire. */
struct steward_framing {
	u8 base_version;
	u8 mgmt_class;
	u8 class_version;
	u8 key_offset;	/* of the M_Key, SM_Key, CC_Key or VS_Key, if the class has one */
	u8 data_offset;	/* of the attribute */
	u16 mad_size;	/* the largest MAD; InfiniBand has no other size */
};

extern const struct steward_framing steward_framings[STEWARD_WIRES][STEWARD_CLASSES];

extern const struct steward_layout steward_class_port_info_layouts[STEWARD_WIRES];

/* These bits of a MAD's status are one code, not three flags. */
#define STEWARD_STATUS_CODE	GENMASK(4, 2)

const char *steward_mad_status_text(u16 status);

#endif
