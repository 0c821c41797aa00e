// SPDX-License-Identifier: GPL-2.0-only
/*
 * NVIDIA's congestion attributes, as 32-bit words in the way that its manuals
 * draw them. Like newer firmware, a node keeps bits that no header explains, and
 * a Set overwrites them.
 */
#include <linux/jhash.h>

#include "softfab.h"

#define WORDS			48
#define UNKNOWN			0x5a5a5a5a

#define VER0_SUPPORTED		BIT(31)
#define VER1_SUPPORTED		BIT(30)
#define CAP_PER_PLANE		0x40
#define EN_CC_PER_PLANE		BIT(29)
#define MAX_AQS_TIME		24

enum { ATTR_INFO = 0xff00, ATTR_SWITCH = 0xff08, ATTR_HCA = 0xff20, ATTR_RP, ATTR_NP };

/* The bits that have a name, their value after a reset, and those that no Set changes. */
struct word {
	u32 named, reset, fixed;
};

static const struct word switch_words[] = {
	{ 0x0100ffff, 0x01000203 },
	{ 0xffffffff, 64 << 20, 0xffffffff },
	{ 0x000000ff, 8, 0x000000ff },
};

static const struct word hca_words[] = {
	{ 0xe0000000, 0xc0000000 },
};

static const struct word rp_words[] = {
	{ 0xc0000000, 0x40000000 },
	{ 0x0001ffff, 300 },
	{ 0x0007ffff, 32767 },
	{ 0x0000001f, 1 },
	{ 0x0007ffff, 0 },
	{ 0x0000ffff, 5 },
	{ 0x0000ffff, 50 },
	{ 0x0000000f, 11 },
	{ 0x000000ff, 50 },
	{ 0x0007ffff, 1 },
	{ 0xffffffff, 0 },
	{ 0x000003ff, 1019 },
	{ 0x0001ffff, 1 },
	{ 0xffffffff, 4 },
	{ 0x000003ff, 1023 },
};

static const struct word np_words[] = {
	{ 0x0000ffff, 4 },
	{ 0x00030f0f, 0 },
};

static const struct setting {
	u16 attr;
	const struct word *words;
	u32 count;
} settings[] = {
	{ ATTR_SWITCH, switch_words, ARRAY_SIZE(switch_words) },
	{ ATTR_HCA, hca_words, ARRAY_SIZE(hca_words) },
	{ ATTR_RP, rp_words, ARRAY_SIZE(rp_words) },
	{ ATTR_NP, np_words, ARRAY_SIZE(np_words) },
};

struct sf_nvidia_cc {
	u32 words[ARRAY_SIZE(settings)][WORDS];
};

/* One word past the named ones is in use too. */
void sf_nvidia_cc_reset(struct sf_cc *cc)
{
	const struct word *word;
	u32 i, n;

	for (i = 0; cc->nvidia && i < ARRAY_SIZE(settings); i++) {
		u32 *words = memset(cc->nvidia->words[i], 0, sizeof(cc->nvidia->words[i]));

		for (n = 0, word = settings[i].words; n < settings[i].count; n++, word++)
			words[n] = word->reset | (UNKNOWN & ~word->named);
		words[n] = UNKNOWN;
	}
}

int sf_nvidia_cc_set_mode(struct sf_port *port, u64 mode)
{
	struct sf_cc *cc = &port->end->cc;

	if (mode && !cc->nvidia) {
		cc->nvidia = kmalloc(sizeof(*cc->nvidia), GFP_ATOMIC);
		if (!cc->nvidia)
			return -ENOMEM;
	}
	cc->nvidia_mode = mode;
	sf_nvidia_cc_reset(cc);
	return 0;
}

u32 sf_nvidia_cc_digest(const struct sf_cc *cc)
{
	return cc->nvidia_mode ? jhash(cc->nvidia, sizeof(*cc->nvidia), 0) : 0;
}

static u16 store_words(struct sf_cc *cc, const struct setting *setting, u32 *words,
		       const __be32 *data)
{
	u32 n, fixed;

	if (setting->attr == ATTR_SWITCH && (be32_to_cpu(data[0]) & 0xff) > MAX_AQS_TIME)
		return SF_STATUS_BAD_VALUE;
	for (n = 0; n < WORDS; n++) {
		fixed = n < setting->count ? setting->words[n].fixed : 0;
		words[n] = (words[n] & fixed) | (be32_to_cpu(data[n]) & ~fixed);
	}
	if (setting->attr == ATTR_HCA && !(cc->nvidia_caps & CAP_PER_PLANE))
		words[0] &= ~EN_CC_PER_PLANE;
	return 0;
}

static u16 info(const struct sf_cc *cc, __be32 *data)
{
	memset(data, 0, WORDS * sizeof(*data));
	if (cc->nvidia_mode != SF_NVIDIA_CC_NEITHER)
		data[0] = cpu_to_be32(cc->nvidia_mode == SF_NVIDIA_CC_PPCC ? VER1_SUPPORTED :
									     VER0_SUPPORTED);
	put_unaligned_be64(cc->nvidia_caps, &data[2]);
	return 0;
}

/* Returns a MAD status. */
u16 sf_nvidia_cc_access(struct sf_packet *pkt, __be32 *data, bool store)
{
	struct sf_cc *cc = &pkt->to->end->cc;
	u16 attr = sf_attr(pkt), status;
	u32 i, n;

	if (!cc->nvidia_mode)
		return SF_STATUS_BAD_ATTR;
	if (sf_modifier(pkt))
		return SF_STATUS_BAD_VALUE;
	if (attr == ATTR_INFO)
		return store ? SF_STATUS_BAD_ATTR : info(cc, data);
	if (cc->nvidia_mode == SF_NVIDIA_CC_NEITHER ||
	    (sf_is_switch(pkt->to) ? attr != ATTR_SWITCH : attr == ATTR_SWITCH) ||
	    (cc->nvidia_mode == SF_NVIDIA_CC_PPCC && attr == ATTR_RP))
		return SF_STATUS_BAD_ATTR;

	for (i = 0; i < ARRAY_SIZE(settings); i++) {
		if (settings[i].attr != attr)
			continue;
		status = store ? store_words(cc, &settings[i], cc->nvidia->words[i], data) : 0;
		for (n = 0; n < WORDS; n++)
			data[n] = cpu_to_be32(cc->nvidia->words[i][n]);
		return status;
	}
	return SF_STATUS_BAD_ATTR;
}
