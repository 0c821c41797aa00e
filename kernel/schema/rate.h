/* SPDX-License-Identifier: GPL-2.0-only */
/* The widths and speeds of an InfiniBand link. */
#ifndef STEWARD_SCHEMA_RATE_H
#define STEWARD_SCHEMA_RATE_H

#include "field.h"

/* The bits of the kernel's enum ib_port_speed, which older kernels have only in part. */
enum steward_speed {
	STEWARD_SPEED_SDR	= BIT(0),
	STEWARD_SPEED_DDR	= BIT(1),
	STEWARD_SPEED_QDR	= BIT(2),
	STEWARD_SPEED_FDR10	= BIT(3),
	STEWARD_SPEED_FDR	= BIT(4),
	STEWARD_SPEED_EDR	= BIT(5),
	STEWARD_SPEED_HDR	= BIT(6),
	STEWARD_SPEED_NDR	= BIT(7),
	STEWARD_SPEED_XDR	= BIT(8),
};

/* Any number of widths, in the bits of PortInfo and of enum ib_port_width, and of speeds. */
struct steward_modes {
	u16 widths;
	u16 speeds;
};

/* One width and one speed. Either is 0 if it is not known. */
struct steward_rate {
	u16 lanes;
	u16 speed;
};

/**
 * struct steward_port_info - what a PortInfoRecord says of the link
 * @state: as in enum ib_port_state
 * @phys_state: as in enum ib_port_phys_state
 * @active: one width and one speed. FDR10 looks like QDR.
 * @enabled: those that the port may come up with
 * @supported: those that it could
 */
struct steward_port_info {
	u8 state;
	u8 phys_state;
	struct steward_modes active;
	struct steward_modes enabled;
	struct steward_modes supported;
};

/* Room for "12x FDR10". */
#define STEWARD_RATE_TEXT	16

extern const struct steward_name steward_speed_names[];

/* The most lanes and the highest speed that both have. */
struct steward_rate steward_rate_best(struct steward_modes one, struct steward_modes other);

static inline struct steward_rate steward_rate_of(struct steward_modes active)
{
	return steward_rate_best(active, active);
}

static inline bool steward_rate_equal(struct steward_rate a, struct steward_rate b)
{
	return a.lanes == b.lanes && a.speed == b.speed;
}

/* As a port's "rate" file has it; 0 if unknown. */
u32 steward_rate_mbps(struct steward_rate rate);
/* Whether it has fewer lanes or a lower speed. What is not known is not below. */
bool steward_rate_is_below(struct steward_rate rate, struct steward_rate best);
/* Writes "4x HDR", and returns @text. */
const char *steward_rate_text(struct steward_rate rate, char text[STEWARD_RATE_TEXT]);

#endif
