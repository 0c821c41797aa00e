// SPDX-License-Identifier: GPL-2.0-only
/*
 * The baseline for sending a trap: a process that sends 129 through libibmad.
 * It looks up what ibsendtrap does, which Debian does not ship: its own LID and
 * node type, and the subnet manager.
 */
#include <err.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <linux/types.h>
#include <stdbool.h>

#define PORT		1
#define TYPE_URGENT	1

/* ibsendtrap reads the port's sysfs files once for each of the two LIDs. */
static int read_lid(const char *device, bool of_sm)
{
	umad_port_t port;
	int lid;

	if (umad_get_port(device, PORT, &port))
		errx(1, "cannot read the port of %s", device);
	lid = of_sm ? port.sm_lid : port.base_lid;
	umad_release_port(&port);
	return lid;
}

int main(int argc, char **argv)
{
	__u8 node_info[IB_SMP_DATA_SIZE] = {}, notice[IB_SMP_DATA_SIZE] = {};
	int classes[] = { IB_SMI_CLASS, IB_SMI_DIRECT_CLASS };
	ib_rpc_t rpc = {
		.mgtclass = IB_SMI_CLASS,
		.method = IB_MAD_METHOD_TRAP,
		.attr.id = NOTICE,
		.dataoffs = IB_SMP_DATA_OFFS,
		.datasz = IB_SMP_DATA_SIZE,
	};
	ib_portid_t self = {}, sm = {};
	struct ibmad_port *source;

	if (argc != 2)
		errx(2, "usage: libibmad_trap DEVICE");
	source = mad_rpc_open_port(argv[1], PORT, classes, 2);
	if (!source)
		errx(1, "cannot open %s", argv[1]);
	self.lid = read_lid(argv[1], false);
	sm.lid = read_lid(argv[1], true);
	if (!smp_query_via(node_info, &self, IB_ATTR_NODE_INFO, 0, 0, source))
		errx(1, "no NodeInfo");

	mad_set_field(notice, 0, IB_NOTICE_IS_GENERIC_F, 1);
	mad_set_field(notice, 0, IB_NOTICE_TYPE_F, TYPE_URGENT);
	mad_set_field(notice, 0, IB_NOTICE_PRODUCER_F, mad_get_field(node_info, 0, IB_NODE_TYPE_F));
	mad_set_field(notice, 0, IB_NOTICE_TRAP_NUMBER_F, 129);
	mad_set_field(notice, 0, IB_NOTICE_ISSUER_LID_F, self.lid);
	/* libibmad only names trap 144's fields; 129 has its LID there too, then the port. */
	mad_set_field(notice, 0, IB_NOTICE_DATA_144_LID_F, self.lid);
	notice[14] = PORT;

	rpc.trid = mad_trid();
	if (mad_send_via(&rpc, &sm, NULL, notice, source) < 0)
		errx(1, "cannot send");
	mad_rpc_close_port(source);
	return 0;
}
