// SPDX-License-Identifier: GPL-2.0-only
#include "profile_keys.h"

#define FIELD(name, part, id) \
	{ name, PROFILE_KEY_FIELD, CC_PART(part), IB_STEWARD_A_CC_##part##_##id }
#define OTHER(_name, _kind)	{ .name = _name, .kind = PROFILE_KEY_##_kind }

static const struct profile_key keys[] = {
	OTHER("congestion_control", ENABLE),
	OTHER("cc_key", CC_KEY),
	OTHER("cc_cct", TABLE),

	FIELD("cc_sw_cong_setting_control_map", SWITCH, CONTROL_MAP),
	FIELD("cc_sw_cong_setting_victim_mask", SWITCH, VICTIM_MASK),
	FIELD("cc_sw_cong_setting_credit_mask", SWITCH, CREDIT_MASK),
	FIELD("cc_sw_cong_setting_threshold", SWITCH, THRESHOLD),
	FIELD("cc_sw_cong_setting_packet_size", SWITCH, PACKET_SIZE),
	FIELD("cc_sw_cong_setting_credit_starvation_threshold", SWITCH, STARVATION_THRESHOLD),
	FIELD("cc_sw_cong_setting_credit_starvation_return_delay", SWITCH, STARVATION_DELAY),
	FIELD("cc_sw_cong_setting_marking_rate", SWITCH, MARKING_RATE),

	FIELD("cc_ca_cong_setting_port_control", CA, PORT_CONTROL),
	FIELD("cc_ca_cong_setting_control_map", CA, CONTROL_MAP),
	FIELD("cc_ca_cong_setting_ccti_timer", SL, TIMER),
	FIELD("cc_ca_cong_setting_ccti_increase", SL, INCREASE),
	FIELD("cc_ca_cong_setting_trigger_threshold", SL, TRIGGER_THRESHOLD),
	FIELD("cc_ca_cong_setting_ccti_min", SL, MIN),

	/* OpenSM has none of these. */
	FIELD("cc_sw_port_cong_setting_valid", SWITCH_PORT, VALID),
	FIELD("cc_sw_port_cong_setting_control_type", SWITCH_PORT, CONTROL_TYPE),
	FIELD("cc_sw_port_cong_setting_threshold", SWITCH_PORT, THRESHOLD),
	FIELD("cc_sw_port_cong_setting_packet_size", SWITCH_PORT, PACKET_SIZE),
	FIELD("cc_sw_port_cong_setting_marking_rate", SWITCH_PORT, MARKING_RATE),

	/* They steer the subnet manager itself; the last three are in NVIDIA's only. */
	OTHER("cc_max_outstanding_mads", UNUSED),
	OTHER("cc_key_enable", UNUSED),
	OTHER("cc_key_lease_period", UNUSED),
	OTHER("cc_key_protect_bit", UNUSED),
};

const struct profile_key *profile_key_find(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!strcasecmp(keys[i].name, name))
			return &keys[i];
	}
	return NULL;
}

const char *profile_key_of_field(int part, unsigned int id)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i].part == part && keys[i].id == id)
			return keys[i].name;
	}
	return NULL;
}

bool profile_key_is_misspelt(const char *name)
{
	/* Commented out in another language's way, which OpenSM passes over too. */
	if (*name == ';' || *name == '/')
		return false;
	return !strncasecmp(name, "cc_", 3) || !strncasecmp(name, "cc-", 3) ||
	       strcasestr(name, "cong_setting") || strcasestr(name, "cc_cct");
}
