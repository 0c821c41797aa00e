// SPDX-License-Identifier: GPL-2.0-only
/* A bounded record of the first MADs that pass a filter, as text and as pcap. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "softfab.h"

#define PCAP_MAGIC		0xa1b2c3d4
#define PCAP_LINK_ERF		197
#define ERF_TYPE_INFINIBAND	21
#define ERF_VARYING_LENGTH	0x04
#define ERF_BYTES		16
#define LRH_BYTES		8
#define BTH_BYTES		12
#define DETH_BYTES		8
#define ICRC_BYTES		4
#define VCRC_BYTES		2
#define LNH_LOCAL		2
#define LNH_GLOBAL		3
#define UD_SEND_ONLY		0x64

struct record {
	u64 ns;
	struct sf_packet *pkt;
};

/* Records are only added under sf_lock(), and only freed under this. */
static DEFINE_MUTEX(readers);
static struct record *records;
static struct sf_capture_filter filter;
static bool running;

static bool wanted(const struct sf_packet *pkt)
{
	return sf_class_matches(filter.class, pkt) &&
	       (!filter.method || filter.method == sf_hdr(pkt)->method) &&
	       (!filter.attr || filter.attr == sf_attr(pkt)) &&
	       (!filter.end || filter.end == pkt->from->end ||
		(pkt->to && filter.end == pkt->to->end));
}

void sf_capture(const struct sf_packet *pkt)
{
	struct sf_packet *copy = NULL;

	if (!running || !wanted(pkt))
		return;
	if (sf_fabric.captured < filter.max)
		copy = sf_packet_clone(pkt);
	if (copy)
		records[sf_fabric.captured++] = (struct record){ ktime_get_ns(), copy };
	else
		sf_fabric.capture_missed++;
}

static void replace_records(struct record *fresh, const struct sf_capture_filter *new_filter)
{
	struct record *old;
	unsigned long flags;
	u32 count;

	mutex_lock(&readers);
	flags = sf_lock();
	old = records;
	count = sf_fabric.captured;
	records = fresh;
	running = fresh;
	if (fresh)
		filter = *new_filter;
	sf_fabric.captured = 0;
	sf_fabric.capture_missed = 0;
	sf_unlock(flags);
	while (count--)
		kfree(old[count].pkt);
	kvfree(old);
	mutex_unlock(&readers);
}

int sf_capture_start(const struct sf_capture_filter *new_filter)
{
	struct record *fresh = kvcalloc(new_filter->max, sizeof(*fresh), GFP_KERNEL);

	if (!fresh)
		return -ENOMEM;
	replace_records(fresh, new_filter);
	return 0;
}

void sf_capture_stop(void)
{
	running = false;
}

static void *record_at(loff_t pos)
{
	unsigned long flags = sf_lock();
	u32 count = sf_fabric.captured;

	sf_unlock(flags);
	if (!pos)
		return SEQ_START_TOKEN;
	return pos <= count ? &records[pos - 1] : NULL;
}

static void *start_reading(struct seq_file *seq, loff_t *pos)
{
	mutex_lock(&readers);
	return record_at(*pos);
}

static void *next_record(struct seq_file *seq, void *record, loff_t *pos)
{
	return record_at(++*pos);
}

static void stop_reading(struct seq_file *seq, void *record)
{
	mutex_unlock(&readers);
}

static int show_text(struct seq_file *seq, void *item)
{
	const struct record *record = item;
	const struct sf_packet *pkt;
	u32 done;

	if (item == SEQ_START_TOKEN)
		return 0;
	pkt = record->pkt;
	seq_printf(seq, "ns=%llu from=%s/%u slid=%u dlid=%u sl=%u pkey=0x%04x ", record->ns,
		   pkt->from->node->name, pkt->from->num, pkt->slid, pkt->dlid, pkt->sl, pkt->pkey);
	seq_printf(seq, "sqp=%u dqp=%u qkey=0x%x grh=%u sgid=%pI6c dgid=%pI6c ", pkt->sqp, pkt->dqp,
		   pkt->qkey, pkt->has_grh, pkt->grh.sgid.raw, pkt->grh.dgid.raw);
	seq_printf(seq, "class=0x%02x method=0x%02x status=0x%04x attr=0x%04x mod=0x%x len=%u mad=",
		   sf_hdr(pkt)->mgmt_class, sf_hdr(pkt)->method, be16_to_cpu(sf_hdr(pkt)->status),
		   sf_attr(pkt), sf_modifier(pkt), pkt->len);
	for (done = 0; done < pkt->len; done += 64)
		seq_printf(seq, "%*phN", min_t(int, pkt->len - done, 64), pkt->mad + done);
	seq_putc(seq, '\n');
	return 0;
}

static void put_file_header(struct seq_file *seq)
{
	const struct {
		u32 magic;
		u16 major, minor;
		u32 zone, accuracy, snap_len, link_type;
	} header = { PCAP_MAGIC, 2, 4, 0, 0, U16_MAX, PCAP_LINK_ERF };

	seq_write(seq, &header, sizeof(header));
}

static void put_record_headers(struct seq_file *seq, u64 ns, u32 wire_len)
{
	u32 rest, seconds = div_u64_rem(ns, NSEC_PER_SEC, &rest);
	u32 pcap[] = { seconds, rest / NSEC_PER_USEC, ERF_BYTES + wire_len, ERF_BYTES + wire_len };
	u8 erf[ERF_BYTES] = { [8] = ERF_TYPE_INFINIBAND, [9] = ERF_VARYING_LENGTH };

	put_unaligned_le32(div_u64((u64)rest << 32, NSEC_PER_SEC), erf);
	put_unaligned_le32(seconds, erf + 4);
	put_unaligned_be16(ERF_BYTES + wire_len, erf + 10);
	put_unaligned_be16(wire_len, erf + 14);
	seq_write(seq, pcap, sizeof(pcap));
	seq_write(seq, erf, sizeof(erf));
}

/* The CRCs are left zero, and an Omni-Path LID shows its low 16 bits. */
static void put_packet(struct seq_file *seq, const struct record *record)
{
	const struct sf_packet *pkt = record->pkt;
	u32 payload = BTH_BYTES + DETH_BYTES + pkt->len + ICRC_BYTES;
	u32 len = LRH_BYTES + (pkt->has_grh ? sizeof(pkt->grh) : 0) + payload;
	u8 lrh[LRH_BYTES] = {}, transport[BTH_BYTES + DETH_BYTES] = { UD_SEND_ONLY };
	u8 crcs[ICRC_BYTES + VCRC_BYTES] = {};
	struct ib_grh grh = pkt->grh;

	lrh[0] = pkt->dqp ? 0 : 15 << 4;
	lrh[1] = pkt->sl << 4 | (pkt->has_grh ? LNH_GLOBAL : LNH_LOCAL);
	put_unaligned_be16(pkt->dlid, lrh + 2);
	put_unaligned_be16(len / 4, lrh + 4);
	put_unaligned_be16(pkt->slid, lrh + 6);
	grh.paylen = cpu_to_be16(payload);
	put_unaligned_be16(pkt->pkey, transport + 2);
	put_unaligned_be32(pkt->dqp, transport + 4);
	put_unaligned_be32(pkt->qkey, transport + BTH_BYTES);
	put_unaligned_be32(pkt->sqp, transport + BTH_BYTES + 4);

	put_record_headers(seq, record->ns, len + VCRC_BYTES);
	seq_write(seq, lrh, sizeof(lrh));
	if (pkt->has_grh)
		seq_write(seq, &grh, sizeof(grh));
	seq_write(seq, transport, sizeof(transport));
	seq_write(seq, pkt->mad, pkt->len);
	seq_write(seq, crcs, sizeof(crcs));
}

static int show_pcap(struct seq_file *seq, void *item)
{
	if (item == SEQ_START_TOKEN)
		put_file_header(seq);
	else
		put_packet(seq, item);
	return 0;
}

static const struct seq_operations text_sops = {
	.start = start_reading, .next = next_record, .stop = stop_reading, .show = show_text,
};
DEFINE_SEQ_ATTRIBUTE(text);

static const struct seq_operations pcap_sops = {
	.start = start_reading, .next = next_record, .stop = stop_reading, .show = show_pcap,
};
DEFINE_SEQ_ATTRIBUTE(pcap);

void sf_capture_init(struct dentry *dir)
{
	debugfs_create_file("capture", 0400, dir, NULL, &text_fops);
	debugfs_create_file("capture.pcap", 0400, dir, NULL, &pcap_fops);
}

void sf_capture_exit(void)
{
	replace_records(NULL, NULL);
}
