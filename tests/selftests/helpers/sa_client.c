// SPDX-License-Identifier: GPL-2.0-only
/*
 * Another user of a port's SA class.
 *
 *   sa_client DEVICE PORT own      hold the Report method until killed
 *   sa_client DEVICE PORT probe    succeed if that method is free
 *   sa_client DEVICE PORT join     create the multicast group ff15::42
 *   sa_client DEVICE PORT leave    leave it, which deletes it
 */
#include <arpa/inet.h>
#include <endian.h>
#include <err.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GROUP		"ff15::42"
#define TIMEOUT_MS	2000

static int own_reports(int fd)
{
	long methods[16 / sizeof(long)] = { 1L << UMAD_METHOD_REPORT };

	return umad_register(fd, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, methods);
}

static void fill_membership(struct umad_sa_packet *mad, const umad_port_t *port, int method)
{
	struct umad_sa_mcmember_record *member = (void *)mad->data;

	mad->mad_hdr.base_version = UMAD_BASE_VERSION;
	mad->mad_hdr.mgmt_class = UMAD_CLASS_SUBN_ADM;
	mad->mad_hdr.class_version = UMAD_SA_CLASS_VERSION;
	mad->mad_hdr.method = method;
	mad->mad_hdr.tid = htobe64(1);
	mad->mad_hdr.attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC);
	mad->comp_mask = htobe64(UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID |
				 UMAD_SA_MCM_COMP_MASK_QKEY | UMAD_SA_MCM_COMP_MASK_TCLASS |
				 UMAD_SA_MCM_COMP_MASK_PKEY | UMAD_SA_MCM_COMP_MASK_SL |
				 UMAD_SA_MCM_COMP_MASK_FLOW_LABEL |
				 UMAD_SA_MCM_COMP_MASK_JOIN_STATE);

	inet_pton(AF_INET6, GROUP, member->mgid);
	memcpy(member->portgid, &port->gid_prefix, sizeof(port->gid_prefix));
	memcpy(member->portgid + sizeof(port->gid_prefix), &port->port_guid,
	       sizeof(port->port_guid));
	member->qkey = htobe32(0xb1b);
	member->pkey = htobe16(0xffff);
	member->scope_state = UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER;
}

static void change_membership(int fd, const char *device, int num, int method)
{
	int agent = umad_register(fd, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, NULL);
	int len = sizeof(struct umad_sa_packet);
	void *umad = calloc(1, umad_size() + len);
	struct umad_sa_packet *mad;
	umad_port_t port;

	if (agent < 0 || !umad || umad_get_port(device, num, &port))
		errx(1, "cannot set up");
	mad = umad_get_mad(umad);
	fill_membership(mad, &port, method);
	umad_set_addr(umad, port.sm_lid, 1, port.sm_sl, UMAD_QKEY);
	if (umad_send(fd, agent, umad, len, TIMEOUT_MS, 2) ||
	    umad_recv(fd, umad, &len, -1) < 0 || umad_status(umad))
		errx(1, "no answer from the SA");
	if (mad->mad_hdr.status)
		errx(1, "status 0x%04x", be16toh(mad->mad_hdr.status));
	umad_release_port(&port);
	free(umad);
}

int main(int argc, char **argv)
{
	int fd;

	if (argc != 4)
		errx(2, "usage: sa_client DEVICE PORT own|probe|join|leave");
	fd = umad_open_port(argv[1], atoi(argv[2]));
	if (fd < 0)
		errx(2, "cannot open the port");

	if (!strcmp(argv[3], "join")) {
		change_membership(fd, argv[1], atoi(argv[2]), UMAD_METHOD_SET);
	} else if (!strcmp(argv[3], "leave")) {
		change_membership(fd, argv[1], atoi(argv[2]), UMAD_SA_METHOD_DELETE);
	} else if (own_reports(fd) < 0) {
		errx(1, "the Report method has an owner");
	} else if (!strcmp(argv[3], "own")) {
		puts("owned");
		fflush(stdout);
		pause();
	}
	return 0;
}
