// SPDX-License-Identifier: GPL-2.0-only
#include "port.h"
#include "rate.h"

const struct steward_name steward_port_kind_names[] = {
	{ IB_STEWARD_PORT_KIND_OTHER, "other" },
	{ IB_STEWARD_PORT_KIND_INFINIBAND, "infiniband" },
	{ IB_STEWARD_PORT_KIND_OMNI_PATH, "omni_path" },
	{ IB_STEWARD_PORT_KIND_ROCE, "roce" },
	{}
};

const struct steward_name steward_port_state_names[] = {
	{ IB_STEWARD_PORT_STATE_DOWN, "down" },
	{ IB_STEWARD_PORT_STATE_INIT, "init" },
	{ IB_STEWARD_PORT_STATE_ARMED, "armed" },
	{ IB_STEWARD_PORT_STATE_ACTIVE, "active" },
	{ IB_STEWARD_PORT_STATE_ACTIVE_DEFER, "active_defer" },
	{}
};

const struct steward_name steward_physical_state_names[] = {
	{ 1, "sleep" },
	{ 2, "polling" },
	{ 3, "disabled" },
	{ 4, "training" },
	{ 5, "link_up" },
	{ 6, "error_recovery" },
	{ 7, "phy_test" },
	{ 9, "offline" },
	{ 11, "test" },
	{}
};

const struct steward_name steward_ability_names[] = {
	{ IB_STEWARD_ABILITY_TRAP, "trap" },
	{ IB_STEWARD_ABILITY_CC, "cc" },
	{ IB_STEWARD_ABILITY_SA, "sa" },
	{ IB_STEWARD_ABILITY_COUNTERS, "counters" },
	{}
};

static const struct steward_field link_fields[] = {
	[IB_STEWARD_A_LINK_STATE] = {
		"state", 8, STEWARD_FORM_NAMED, .names = steward_port_state_names
	},
	[IB_STEWARD_A_LINK_PHYSICAL_STATE] = {
		"physical_state", 8, STEWARD_FORM_NAMED, .names = steward_physical_state_names
	},
	[IB_STEWARD_A_LINK_RATE_MBPS] = { "rate_mbps", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_GUID] = { "guid", 64, STEWARD_FORM_HEX },
	[IB_STEWARD_A_LINK_GID] = { "gid", 128, STEWARD_FORM_GID },
	[IB_STEWARD_A_LINK_LID] = { "lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_LMC] = { "lmc", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_SM_LID] = { "sm_lid", 32, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_SM_SL] = { "sm_sl", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_SUBNET_TIMEOUT] = { "subnet_timeout", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_CAPABILITY_MASK] = { "capability_mask", 32, STEWARD_FORM_HEX },
	[IB_STEWARD_A_LINK_LANES] = { "lanes", 8, STEWARD_FORM_UINT },
	[IB_STEWARD_A_LINK_SPEED] = {
		"speed", 16, STEWARD_FORM_NAMED, .names = steward_speed_names
	},
};

const struct steward_schema steward_link_schema =
	STEWARD_SCHEMA("link", link_fields, .pad = IB_STEWARD_A_LINK_PAD);

static const struct steward_field mads_fields[] = {
	[IB_STEWARD_A_MADS_SENT] = { "sent", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_MADS_RETRIED] = { "retried", 64, STEWARD_FORM_UINT },
	[IB_STEWARD_A_MADS_WRONG_RESPONSES] = { "wrong_responses", 64, STEWARD_FORM_UINT },
};

const struct steward_schema steward_mads_schema =
	STEWARD_SCHEMA("mads", mads_fields, .pad = IB_STEWARD_A_MADS_PAD);
