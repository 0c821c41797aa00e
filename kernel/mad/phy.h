/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pages of NVIDIA's port registers that the module reads, by AccessRegisterGMP.
 * One Get brings a register's first 220 bytes, and no field here lies beyond them.
 * The layouts are those of mstflint's register tables.
 */
#ifndef STEWARD_MAD_PHY_H
#define STEWARD_MAD_PHY_H

#include "mad.h"
#include "schema/phy.h"

#define STEWARD_NVIDIA_GENERAL_INFO	0x0017
#define STEWARD_NVIDIA_ACCESS_REGISTER	0x0051

/* Of Quantum-2. Later chips have planes, which nobody has tried. */
#define STEWARD_PHY_MAX_LOCAL_PORT	130

/* In the order in which a port is asked for them. */
enum steward_phy_page {
	STEWARD_PAGE_PORT_MAP,
	STEWARD_PAGE_LABEL,
	STEWARD_PAGE_STATISTICS,
	STEWARD_PAGE_FEC,
	STEWARD_PAGE_LINK_DOWN,
	STEWARD_PAGE_MODULE,
	STEWARD_PAGE_MODULE_DBM,
	STEWARD_PAGE_LANE_MAP,
	STEWARD_PHY_PAGES
};

bool steward_phy_is_offered(const u8 *general_info);

/* The attribute modifier of a Get, and its zeroed @data. */
u32 steward_phy_register(enum steward_phy_page page);
void steward_phy_select(u8 *data, enum steward_phy_page page, u8 local_port);

/* Of the port map: the InfiniBand port that a local port is. */
u16 steward_phy_mapped_port(const u8 *data);
/* Of the module's page in dBm: old firmware gives the same when it is asked for microwatts. */
bool steward_phy_has_microwatts(const u8 *data, const struct steward_phy *phy);

/* The other pages. Until the lane map has come, power is by the module's lanes. */
void steward_phy_decode(enum steward_phy_page page, const u8 *data, struct steward_phy *phy);

#endif
