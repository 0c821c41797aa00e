// SPDX-License-Identifier: GPL-2.0-only
/* Products that a node can be made to look like, and the mode that two of them agree on. */
#include "softfab.h"

#define NVIDIA		0x0002c9
#define BULL		0x00119f
#define WIDTHS		(IB_WIDTH_1X | IB_WIDTH_4X)
#define WIDTHS_2X	(WIDTHS | IB_WIDTH_2X)

const char * const sf_model_names[] = {
	"none", "sx6036", "switch_ib2", "quantum", "bull_quantum", "quantum2", "quantum3",
	"connectx5", "connectx6", "hdr100", "connectx7", "ndr200", "connectx8", "aggregation", NULL
};

/* @speed_4x is the best speed on four lanes, where that is below the best on two. */
static const struct model {
	u32 vendor_id, device_id, widths, speed, speed_4x;
	u32 pma_caps, pma_caps2, pma_tick;
	bool false_sums;
} models[SF_MODELS] = {
	[SF_SX6036] = { NVIDIA, 0xc738, WIDTHS, IB_SPEED_FDR, 0, 0x1300, 0, 31, true },
	[SF_SWITCH_IB2] = { NVIDIA, 0xcf08, WIDTHS, IB_SPEED_EDR, 0, 0x5300, 2, 31 },
	[SF_QUANTUM] = { NVIDIA, 0xd2f0, WIDTHS_2X, IB_SPEED_HDR, 0, 0x5300, 2, 7 },
	[SF_BULL_QUANTUM] = { BULL, 0x1bf0, WIDTHS_2X, IB_SPEED_HDR, 0, 0x5300, 2, 7 },
	[SF_QUANTUM2] = { NVIDIA, 0xd2f2, WIDTHS_2X, SF_SPEED_NDR, 0, 0x5300, 2, 7 },
	[SF_QUANTUM3] = { NVIDIA, 0xd2f4, WIDTHS_2X, SF_SPEED_XDR, 0, 0x5300, 2, 7 },
	[SF_CONNECTX5] = { NVIDIA, 0x1017, WIDTHS, IB_SPEED_EDR, 0, 0x5a00 },
	[SF_CONNECTX6] = { NVIDIA, 0x101b, WIDTHS_2X, IB_SPEED_HDR, 0, 0x5a00, 2 },
	[SF_HDR100] = { NVIDIA, 0x101b, WIDTHS_2X, IB_SPEED_HDR, IB_SPEED_EDR, 0x5a00, 2 },
	[SF_CONNECTX7] = { NVIDIA, 0x1021, WIDTHS_2X, SF_SPEED_NDR, 0, 0x5a00, 2 },
	[SF_NDR200] = { NVIDIA, 0x1021, WIDTHS_2X, SF_SPEED_NDR, IB_SPEED_HDR, 0x5a00, 2 },
	[SF_CONNECTX8] = { NVIDIA, 0x1023, WIDTHS_2X, SF_SPEED_XDR, 0, 0x5a00, 2 },
	[SF_AGGREGATION_NODE] = { NVIDIA, 0xcf09, WIDTHS_2X, SF_SPEED_XDR, 0, 0x5a00 },
};

static u32 up_to(u32 speed)
{
	return speed ? 2 * speed - 1 : U32_MAX;
}

static u32 speeds_at(const struct sf_port *port, u32 width)
{
	u32 speeds = port->speed_enabled & up_to(port->cable_speed);

	return width == IB_WIDTH_4X ? speeds & up_to(models[port->node->model].speed_4x) : speeds;
}

/* The most lanes that both ends enable, at the best speed that they and the cable allow there. */
void sf_link_train(struct sf_port *port)
{
	static const u8 widths[] = { IB_WIDTH_4X, IB_WIDTH_2X, IB_WIDTH_1X };
	struct sf_port *peer = port->peer;
	u32 i, speeds;

	for (i = 0; peer && i < ARRAY_SIZE(widths); i++) {
		speeds = speeds_at(port, widths[i]) & speeds_at(peer, widths[i]);
		if (speeds && (port->width_enabled & peer->width_enabled & widths[i])) {
			sf_port_set_rate(port, widths[i], rounddown_pow_of_two(speeds));
			return;
		}
	}
}

void sf_node_set_model(struct sf_node *node, enum sf_model which)
{
	const struct model *model = &models[which];
	u32 num;

	node->model = which;
	node->vendor_id = model->vendor_id;
	node->device_id = model->device_id;
	for (num = 1; num <= node->nports; num++) {
		struct sf_port *port = &node->ports[num];

		port->end->pma_caps = model->pma_caps;
		port->end->pma_caps2 = model->pma_caps2;
		port->end->pma_tick = model->pma_tick;
		port->end->false_sums = model->false_sums;
		port->end->cap_mask |= IB_PORT_EXTENDED_SPEEDS_SUP | IB_PORT_CAP_MASK2_SUP;
		port->width_supported = node->planes ? IB_WIDTH_1X : model->widths;
		port->width_enabled = port->width_supported;
		port->speed_supported = up_to(model->speed);
		port->speed_enabled = port->speed_supported;
		sf_link_train(port);
	}
}
