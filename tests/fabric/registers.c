// SPDX-License-Identifier: GPL-2.0-only
/*
 * NVIDIA's vendor class: the port registers, as mstlink reads them. Fields are placed
 * as its tables give them, by word and bit.
 */
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "control.h"

#define NVIDIA			0x0002c9
#define GENERAL_INFO		0x17
#define CONFIG_SPACE		0x50
#define ACCESS_REGISTER		0x51
#define PAYLOAD			32
#define BLOCK_BYTES		220
#define STATUS_BAD_REGISTER	0x14
#define LANES			8
#define TEXT			16
#define PAGE			8	/* where a group of PPCNT or a page of PDDR begins */
#define NO_ERRORS		0xff0f

enum {
	PMLP = 0x5002, PTYS = 0x5004, PAOS = 0x5006, PPCNT = 0x5008, PLIB = 0x500a, PMAOS = 0x5012,
	SLTP = 0x5027, PDDR = 0x5031, PLLP = 0x504a, MGIR = 0x9020,
};

enum { OPTICAL = 2, UNPLUGGED = 4 };

/* Power is in microwatts, and temperature in 1/256 of a degree. */
struct sf_phy {
	u64 age_ms, bits, symbol, effective, raw[LANES], fec, type, measures;
	u64 temp, temp_low, temp_high;
	u64 rx[LANES], rx_low, rx_high, tx[LANES], tx_low, tx_high;
	u64 blame, reason, far_reason;
	char vendor[TEXT + 1], part[TEXT + 1], serial[TEXT + 1];
};

/* A sound DR4 module, an hour after the counters were cleared. */
static const struct sf_phy sound = {
	.age_ms = 3600000, .bits = 1530000000000000, .raw = { 100000, 200000, 400000, 300000 },
	.fec = 7, .type = OPTICAL, .measures = 0x1f,
	.temp = 50 * 256, .temp_low = -10 * 256, .temp_high = 80 * 256,
	.rx = { [0 ... LANES - 1] = 1500 }, .rx_low = 102, .rx_high = 5012,
	.tx = { [0 ... LANES - 1] = 1800 }, .tx_low = 204, .tx_high = 5012,
	.vendor = "NVIDIA", .part = "MMS4X00-NM",
};

static struct sf_phy *phy_of(struct sf_port *port)
{
	if (!port->phy) {
		port->phy = kmemdup(&sound, sizeof(sound), GFP_ATOMIC | __GFP_NOWARN);
		if (!port->phy)
			return NULL;
		snprintf(port->phy->serial, TEXT + 1, "SN-%.8s-%u", port->node->name,
			 (u8)port->num);
		if (!port->peer)
			port->phy->type = UNPLUGGED;
	}
	return port->phy;
}

static bool is_edr_chip(const struct sf_node *node)
{
	return node->model == SF_SWITCH_IB2 || node->model == SF_CONNECTX5;
}

static bool has_twin_cages(const struct sf_node *node)
{
	return node->model == SF_QUANTUM2;
}

/* A switch's local ports run backwards, and where there is room every other one is unused. */
static struct sf_port *port_of_local(struct sf_port *asked, u32 local)
{
	struct sf_node *node = asked->node;
	u32 step = node->nports <= 65 && !is_edr_chip(node) ? 2 : 1;

	if (!sf_is_switch(asked))
		return local == 1 ? asked : NULL;
	if (!local || local % step || local / step > node->nports)
		return NULL;
	return &node->ports[node->nports + 1 - local / step];
}

static void put(u8 *reg, u32 word, u32 bit, u32 width, u32 value)
{
	u32 mask = GENMASK(bit + width - 1, bit);

	put_unaligned_be32((get_unaligned_be32(reg + word) & ~mask) | (value << bit & mask),
			   reg + word);
}

static void put_text(u8 *to, const char *text)
{
	memset(to, ' ', TEXT);
	memcpy(to, text, strnlen(text, TEXT));
}

/* One digit, rounded down, and the exponent. */
static u32 ber(u64 errors, u64 bits)
{
	u32 exponent = 0;

	if (!errors || !bits)
		return NO_ERRORS;
	for (; errors < bits; exponent++) {
		if (errors < U64_MAX / 10)
			errors *= 10;
		else
			bits = div_u64(bits, 10);
	}
	return exponent << 8 | div64_u64(errors, bits);
}

static void put_statistics(u8 *group, const struct sf_port *port)
{
	const struct sf_phy *phy = port->phy;
	u64 raw = 0;
	u32 i;

	put_unaligned_be64(phy->age_ms, group);
	put_unaligned_be64(phy->bits, group + 0x08);
	for (i = 0; i < LANES; i++) {
		put_unaligned_be64(phy->raw[i], group + 0x20 + 8 * i);
		raw += phy->raw[i];
	}
	put_unaligned_be64(raw, group + 0x18);
	put(group, 0x60, 0, 16, ber(raw, phy->bits));
	put(group, 0x64, 0, 16, ber(phy->effective, phy->bits));
	if (is_edr_chip(port->node)) {
		put_unaligned_be64(phy->effective, group + 0x10);
		return;
	}
	put_unaligned_be64(phy->symbol, group + 0x10);
	put(group, 0x68, 0, 16, ber(phy->symbol, phy->bits));
	put_unaligned_be64(phy->effective, group + 0x7c);
}

/* Whole dBm, rounded down, unless @microwatts. */
static u32 power(u64 value, bool microwatts)
{
	int dbm = -30;
	u64 step;

	for (step = 1259; step <= value * 1000; step = div_u64(step * 1259, 1000))
		dbm++;
	return microwatts ? value : dbm;
}

static void put_module(u8 *page, const struct sf_port *port, bool microwatts)
{
	const struct sf_phy *phy = port->phy;
	u32 i;

	put(page, 0x04, 28, 4, phy->type);
	if (phy->type == UNPLUGGED)
		return;
	put(page, 0x04, 8, 8, 8);	/* OSFP */
	put_text(page + 0x14, phy->vendor);
	put_text(page + 0x24, phy->part);
	put_text(page + 0x3c, phy->serial);
	if (phy->type > OPTICAL)
		return;
	put(page, 0x4c, 16, 16, phy->temp);
	for (i = 0; i < LANES; i++) {
		put(page, 0x50 + i / 2 * 4, i % 2 ? 0 : 16, 16, power(phy->rx[i], microwatts));
		put(page, 0x60 + i / 2 * 4, i % 2 ? 0 : 16, 16, power(phy->tx[i], microwatts));
	}
	put(page, 0x80, 0, 16, phy->temp_low);
	put(page, 0x80, 16, 16, phy->temp_high);
	put(page, 0x88, 0, 16, power(phy->rx_low, microwatts));
	put(page, 0x88, 16, 16, power(phy->rx_high, microwatts));
	put(page, 0x8c, 0, 16, power(phy->tx_low, microwatts));
	put(page, 0x8c, 16, 16, power(phy->tx_high, microwatts));
	put(page, 0x9c, 8, 8, phy->measures);
}

/* As PTYS has it: the width above the speed. */
static u32 link_mode(const struct sf_port *port)
{
	return ib_width_enum_to_int(port->width) << 16 | port->speed;
}

static void put_diagnostics(u8 *reg, const struct sf_port *port)
{
	bool microwatts = (reg[4] >> 5 & 3) == 1 && port->end->registers != SF_REGISTERS_OLD;
	u8 *page = reg + PAGE;

	switch (reg[7]) {
	case 0:
		put(page, 0x00, 20, 4, 1);
		put(page, 0x04, 24, 8, port->state == IB_PORT_DOWN ? 2 : 3);
		put(page, 0x14, 0, 32, link_mode(port));
		put(page, 0x1c, 16, 16, port->phy->fec);
		break;
	case 3:
		put_module(page, port, microwatts);
		break;
	case 6:
		put(page, 0x00, 0, 4, port->phy->blame);
		put(page, 0x04, 0, 8, port->phy->reason);
		put(page, 0x08, 0, 8, port->phy->far_reason);
		break;
	}
}

static u16 put_port_register(u8 *reg, u32 id, struct sf_port *port)
{
	bool twin = port && has_twin_cages(port->node);
	u32 i;

	if (!port || !phy_of(port))
		return SF_STATUS_BAD_VALUE;
	switch (id) {
	case PLIB:
		put(reg, 0, 0, 10, port->num);
		break;
	case PLLP:
		if (!twin)
			return STATUS_BAD_REGISTER;
		put(reg, 0, 0, 10, (port->num + 1) / 2);
		put(reg, 4, 8, 4, 2 - port->num % 2);
		put(reg, 4, 24, 4, 1);
		break;
	case PMLP:
		put(reg, 0, 0, 8, 4);
		for (i = 0; i < 4; i++)
			put(reg, 4 + 4 * i, 16, 4, twin && !(port->num % 2) ? 4 + i : i);
		break;
	case PPCNT:
		if ((reg[3] & 0x3f) == 0x16)
			put_statistics(reg + PAGE, port);
		break;
	case PDDR:
		put_diagnostics(reg, port);
		break;
	case PTYS:
		put(reg, 0, 0, 3, 1);
		put(reg, 0x10, 0, 32, link_mode(port));
		put(reg, 0x1c, 0, 32, link_mode(port));
		put(reg, 0x28, 0, 32, link_mode(port));
		break;
	}
	return 0;
}

/* What mstlink needs besides. Any other register is all zeros. */
static void put_chip_register(u8 *reg, u32 id, const struct sf_node *node)
{
	switch (id) {
	case MGIR:
		put(reg, 0x44, 0, 32, 31);
		put(reg, 0x48, 0, 32, 2012);
		put(reg, 0x4c, 0, 32, 1024);
		break;
	case SLTP:
		put(reg, 0, 24, 4, is_edr_chip(node) ? 0 : 4);
		break;
	case PAOS:
		put(reg, 0, 0, 16, 0x0101);
		break;
	case PMAOS:
		put(reg, 0, 0, 4, 1);
		break;
	}
}

static u16 abuse(void)
{
	sf_fabric.register_abuses++;
	return SF_STATUS_BAD_VALUE;
}

static u16 access_register(struct sf_packet *pkt)
{
	u32 id = sf_modifier(pkt), block = get_unaligned_be16(pkt->mad + PAYLOAD);
	u8 *data = pkt->mad + PAYLOAD + 4, reg[2 * BLOCK_BYTES] = {};
	u16 status = 0;

	if (pkt->to->end->registers == SF_REGISTERS_NONE || (id == PPCNT && (data[4] & 0x80)))
		return abuse();
	if (pkt->to->end->registers == SF_REGISTERS_REFUSED)
		return STATUS_BAD_REGISTER;

	memcpy(reg, data, PAGE);
	if (id == PLIB || id == PLLP || id == PMLP || id == PPCNT || id == PDDR || id == PTYS)
		status = put_port_register(reg, id, port_of_local(pkt->to, reg[1]));
	else
		put_chip_register(reg, id, pkt->to->node);
	memset(data, 0, BLOCK_BYTES);
	if (block < 2)
		memcpy(data, reg + block * BLOCK_BYTES, BLOCK_BYTES);
	return status;
}

/* Enough for mstlink to know the chip, and that any register may be read. */
static u32 config_word(const struct sf_port *port, u32 address)
{
	static const u16 chips[SF_MODELS] = {
		[SF_SWITCH_IB2] = 0x24b, [SF_QUANTUM] = 0x24d, [SF_QUANTUM2] = 0x257,
		[SF_CONNECTX5] = 0x20d, [SF_CONNECTX6] = 0x20f, [SF_CONNECTX7] = 0x218,
	};

	if (address == 0xf0014)
		return chips[port->node->model];
	if (address == (sf_is_switch(port) ? 0x100000 : 0))
		return 0x01001000;
	return address == 0x1000 ? 0x20000000 : 0;
}

static void read_config_space(struct sf_packet *pkt)
{
	u32 modifier = sf_modifier(pkt), address = (modifier >> 24) << 16 | (modifier & 0xffff), i;

	for (i = 0; i < (modifier >> 16 & 0x3f) && PAYLOAD + 4 * i < IB_MGMT_MAD_SIZE; i++)
		put_unaligned_be32(config_word(pkt->to, address + 4 * i),
				   pkt->mad + PAYLOAD + 4 * i);
}

/* All that a mere reader should not send is counted, though mstlink gets its way. */
enum sf_verdict sf_registers_process(struct sf_packet *pkt)
{
	struct sf_end *end = pkt->to->end;
	const struct sf_node *node = pkt->to->node;
	bool offered = end->registers != SF_REGISTERS_NONE && node->model != SF_SX6036;

	if (node->vendor_id != NVIDIA || node->planes || node->model == SF_QUANTUM3)
		return sf_answer(pkt, abuse());
	if (sf_attr(pkt) == GENERAL_INFO && !sf_is_set(pkt)) {
		memset(pkt->mad + PAYLOAD, 0, IB_MGMT_MAD_SIZE - PAYLOAD);
		put(pkt->mad + PAYLOAD, 0x80, 20, 1, offered);
		return sf_answer(pkt, 0);
	}
	if (!sf_key_admits(&end->vs_key, pkt, 0))
		return SF_CONSUME;
	if (sf_attr(pkt) == CONFIG_SPACE) {
		abuse();
		if (!sf_is_set(pkt))
			read_config_space(pkt);
		return sf_answer(pkt, 0);
	}
	if (sf_attr(pkt) != ACCESS_REGISTER || sf_is_set(pkt))
		return sf_answer(pkt, abuse());
	return sf_answer(pkt, access_register(pkt));
}

#define KEY(member) { #member, offsetof(struct sf_phy, member), sizeof(sound.member) }

static const struct phy_key {
	const char *name;
	u16 offset, size;
} phy_keys[] = {
	KEY(age_ms), KEY(bits), KEY(symbol), KEY(effective), KEY(raw), KEY(fec), KEY(type),
	KEY(measures), KEY(temp), KEY(temp_low), KEY(temp_high), KEY(rx), KEY(rx_low), KEY(rx_high),
	KEY(tx), KEY(tx_low), KEY(tx_high), KEY(blame), KEY(reason), KEY(far_reason), KEY(vendor),
	KEY(part), KEY(serial), {}
};

/* Numbers are a list, by the module's lanes. */
static int set_value(void *field, const struct phy_key *key, char *text)
{
	u64 *number = field;
	char *word;

	if (key->size == TEXT + 1) {
		string_unescape_inplace(text, UNESCAPE_HEX);
		return strscpy(field, text, key->size) < 0 ? -EINVAL : 0;
	}
	while ((word = strsep(&text, ","))) {
		if ((void *)number == field + key->size ||
		    (kstrtou64(word, 0, number) && kstrtos64(word, 0, (s64 *)number)))
			return -EINVAL;
		number++;
	}
	return 0;
}

static int set_phy(struct sf_port *port, void *arg)
{
	struct sf_command *cmd = arg;
	const struct phy_key *key;
	char copy[192], *text;
	const char *name;
	int i;

	for (i = 1; i < cmd->argc; i++) {
		if (!strcmp(cmd->argv[i], "sound")) {
			kfree(port->phy);
			port->phy = NULL;
			continue;
		}
		strscpy(copy, cmd->argv[i], sizeof(copy));
		text = copy;
		name = strsep(&text, "=");
		for (key = phy_keys; key->name && strcmp(key->name, name); key++)
			;
		if (!key->name || !text || !phy_of(port) ||
		    set_value((void *)port->phy + key->offset, key, text))
			return sf_refuse(cmd, "%s: no such key, or a bad value", cmd->argv[i]);
	}
	return 0;
}

int sf_cmd_phy(struct sf_command *cmd)
{
	return sf_select(cmd, cmd->argv[0], set_phy, cmd);
}
