// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/schema/hold.h"
#include "userspace/fabric/match.h"
#include "userspace/lib/array.h"
#include "userspace/lib/textfile.h"
#include "file.h"

static void load_profile(struct cc_file *file, const char *path, char *text)
{
	struct profile *profile = &file->profile;
	struct steward_error error;
	size_t i, len = strlen(text);
	int err;

	if (len > PROFILE_MAX_SIZE)
		die(STATUS_USAGE, "%s is larger than a profile's limit of %u MiB", path,
		    PROFILE_MAX_SIZE >> 20);
	err = profile_parse(path, text, profile, &error);
	memzero_explicit(text, len);
	die_if_refused(err, &error);
	for (i = 0; i < profile->warning_count; i++)
		complain("warning: %s", profile->warnings[i].text);
	file->states = &profile->state;
	file->state_count = 1;
}

static void load_snapshot(struct cc_file *file, const char *path, const char *text)
{
	struct snapshot *snapshot = &file->snapshot;
	struct steward_error error;

	die_if_refused(snapshot_parse(path, text, snapshot, &error), &error);
	if (snapshot->unsaved)
		complain("warning: the snapshot lacks %zu of the ports that it was to hold",
			 snapshot->unsaved);
	else if (snapshot->partial)
		complain("warning: the snapshot may lack ports that its host could not see");
	file->states = snapshot->pool.states;
	file->state_count = snapshot->pool.count;
}

void cc_file_read(struct cc_file *file, const char *path)
{
	struct steward_error error;
	char *text;

	*file = (struct cc_file){ .path = path };
	die_if_refused(textfile_read(path, SNAPSHOT_MAX_SIZE, &text, &error), &error);
	/* By its name too, so that one with something put before it gets JSON's error. */
	file->is_snapshot = text[strspn(text, " \t\n")] == '{' ||
			      strstr(text, "\"" SNAPSHOT_FORMAT "\"");
	if (file->is_snapshot)
		load_snapshot(file, path, text);
	else
		load_profile(file, path, text);
	free(text);
}

void cc_file_load(struct cc_file *file, const char *path, struct cc_access *access)
{
	cc_file_read(file, path);
	cc_access_read_keys(access);
	if (file->profile.cc_key && (!access->cc_key_file || access->cc_keys.given))
		access->cc_key = file->profile.cc_key;
}

void cc_file_check(const struct cc_file *file, const struct port *port)
{
	struct steward_error error;

	if (!file->is_snapshot)
		die_if_refused(profile_check(&file->profile, port->wire, &error), &error);
	else if (file->snapshot.wire != port->wire)
		die(STATUS_USAGE,
		    "the snapshot is of an %s fabric, which %s/%u is not on; choose a port with -C and -P",
		    steward_name_of(snapshot_fabric_names, file->snapshot.wire), port->device,
		    port->num);
}

/* Which sections each node of a table is in. */
struct binding {
	struct node_table *table;
	bool whole;		/* the table has the whole subnet */
	const struct port *ask;	/* if not, the port whose SA may know the other nodes */
	u64 self;		/* as dest_match() takes it */
	bool to_write;
	bool to_hold;
	u64 *masks;		/* for each node */
	u64 bit;		/* the section being matched */
};

static void add_to_section(const struct node *node, void *context)
{
	struct binding *binding = context;

	binding->masks[node - binding->table->nodes] |= binding->bit;
}

static void pass_over(const struct node *node, void *context)
{
}

/* Marks the nodes of @name. Returns NULL, or the table of a subnet that has none. */
static struct node_table *match_name(struct binding *binding, const struct dest_name *name)
{
	enum dest_purpose purpose = binding->to_write ? DEST_TO_WRITE : DEST_TO_READ;
	struct steward_error error;
	struct node_table *subnet;

	if (binding->to_write && name->text)
		name_map_check();
	if (dest_match(name, binding->table, binding->self, purpose, add_to_section, binding))
		return NULL;
	if (binding->whole)
		return binding->table;

	if (!binding->ask || !dest_is_plain_name(name))
		return NULL;
	if (node_table_of(binding->ask, &subnet, &error)) {
		complain("warning: the names in cc_for were not checked: %s", error.text);
		binding->ask = NULL;
		return NULL;
	}
	return dest_match(name, subnet, 0, DEST_TO_SPARE, pass_over, NULL) ? NULL : subnet;
}

/* The node that a misspelt name was to single out would get the general settings. */
static void match_section(const struct cc_file *file, const struct profile_section *section,
			  struct binding *binding)
{
	const struct dest_name *name;
	struct node_table *lacking;
	char *missing = NULL, *hint;
	size_t misses = 0;

	array_for_each(name, section->names.names, section->names.count) {
		lacking = match_name(binding, name);
		if (lacking && binding->to_hold) {
			hint = dest_suggest(name, lacking);
			complain("warning: %s:%u: cc_for %s: no such port%s", file->path,
				 section->line, name->text, hint);
			free(hint);
			continue;
		}
		if (lacking && dest_is_plain_name(name))
			die(STATUS_FAILED, "%s:%u: cc_for %s: no such port%s; %s",
			    file->path, section->line, name->text, dest_suggest(name, lacking),
			    "name a host that may be off by a host list or a pattern");
		if (lacking && name->form == DEST_GUID &&
		    dest_match(name, lacking, 0, DEST_TO_SPARE, pass_over, NULL))
			die(STATUS_FAILED, "%s:%u: cc_for 0x%016llx: no such port%s", file->path,
			    section->line, name->guid, dest_suggest(name, lacking));
		if (lacking && !misses++)
			missing = dest_format_name(name);
	}
	if (misses && misses == section->names.count)
		die(STATUS_FAILED, "%s:%u: cc_for %s: no such port", file->path, section->line,
		    missing);
	if (misses)
		complain("warning: %s:%u: %zu of the section's ports are absent, such as %s",
			 file->path, section->line, misses, missing);
	free(missing);
}

/* The file is read once for each mix, of which there are few. Frees @masks. */
static void bind_nodes(struct cc_file *file, const struct node *nodes, u64 *masks, size_t count)
{
	struct { u64 mask; long state; } *known = NULL;
	size_t known_count = 0, n;
	struct cc_state state;

	for (size_t i = 0; i < count; i++) {
		for (n = 0; n < known_count && known[n].mask != masks[i];)
			n++;
		if (n == known_count) {
			known = array_grow(known, known_count++, sizeof(*known));
			profile_state_of(&file->profile, masks[i], &state);
			known[n].mask = masks[i];
			known[n].state = state.count ? (long)cc_pool_add(&file->mixes, &state) : -1;
		}
		if (known[n].state >= 0)
			snapshot_add_port(&file->bound,
					  &(struct snapshot_port){ nodes[i], known[n].state });
	}
	snapshot_sort(&file->bound);
	file->states = file->mixes.states;
	file->state_count = file->mixes.count;
	free(known);
	free(masks);
}

static void bind_table(struct cc_file *file, struct node_table *table, struct binding binding)
{
	binding.table = table;
	binding.masks = allocated(calloc(table->count + 1, sizeof(*binding.masks)));
	for (unsigned int i = 0; i < file->profile.section_count; i++) {
		binding.bit = BIT_ULL(i);
		match_section(file, &file->profile.sections[i], &binding);
	}
	bind_nodes(file, table->nodes, binding.masks, table->count);
}

void cc_file_bind_to_snapshot(struct cc_file *file, const struct snapshot *snapshot)
{
	struct node_table table;
	struct node *nodes;

	if (!file->profile.section_count)
		return;
	nodes = allocated(calloc(snapshot->count + 1, sizeof(*nodes)));
	for (size_t i = 0; i < snapshot->count; i++)
		nodes[i] = snapshot->ports[i].node;
	node_table_init(&table, nodes, snapshot->count);
	bind_table(file, &table, (struct binding){});
	node_table_free(&table);
}

static bool sees_whole_subnet(const struct port *port)
{
	return !port->abilities[IB_STEWARD_ABILITY_SA].error && !port_is_limited_member(port) &&
	       port_is_eligible(port);
}

static void bind_local(struct cc_file *file, const struct port *ports, size_t count,
		       struct binding binding)
{
	struct node *nodes = allocated(calloc(count + 1, sizeof(*nodes)));
	struct node_table table;

	for (size_t i = 0; i < count; i++) {
		nodes[i] = node_of_own_port(&ports[i]);
		if (!binding.ask && sees_whole_subnet(&ports[i]))
			binding.ask = &ports[i];
	}
	node_table_init(&table, nodes, count);
	binding.self = DEST_ANY_SELF;
	bind_table(file, &table, binding);
	node_table_free(&table);
}

/* At boot the other hosts may still be off, which must not cost this one its profile. */
void cc_file_bind_to_hold(struct cc_file *file, const struct port *ports, size_t count)
{
	if (file->profile.section_count)
		bind_local(file, ports, count,
			   (struct binding){ .to_write = true, .to_hold = true });
}

void cc_file_bind_to_fabric(struct cc_file *file, const struct port *port,
			    const struct dest_set *set, bool to_write)
{
	struct binding binding = { .self = node_of_port(port).guid, .to_write = to_write };
	struct steward_error error;
	struct node_table *table;

	if (!file->profile.section_count)
		return;
	if (set->count == 1 && set->dests->self)
		return bind_local(file, port, 1, binding);
	if (node_table_of(port, &table, &error))
		die(STATUS_FAILED, "cc_for needs the subnet administrator: %s", error.text);
	binding.whole = true;
	bind_table(file, table, binding);
}

long cc_file_state_of(const struct cc_file *file, const struct node *node)
{
	const struct snapshot_port *port;
	long index = 0;

	if (file->is_snapshot || file->profile.section_count) {
		port = snapshot_find(file->is_snapshot ? &file->snapshot : &file->bound,
				     node->guid);
		if (!port)
			return -1;
		index = port->state;
	}
	/* As OpenSM does, a profile leaves port 0 alone. */
	if (!(cc_state_attributes(&file->states[index]) &
	      steward_cc_attributes_by_type(node->type, file->is_snapshot)))
		return -1;
	return index;
}

bool cc_file_sets_port0(const struct cc_file *file, const struct node *node)
{
	long index = cc_file_state_of(file, node);

	return file->is_snapshot && index >= 0 &&
	       (cc_state_attributes(&file->states[index]) &
		steward_cc_attributes_by_type(node->type, true) &
		~steward_cc_attributes_by_type(node->type, false));
}

static u32 digest_of(const struct cc_state *state)
{
	struct nlattr *nest = cc_state_pack(state);
	u32 digest = steward_hold_digest(nla_data(nest), nla_len(nest));

	free(nest);
	return digest;
}

struct targets {
	const struct cc_file *file;
	const struct dest_set *set;
};

static void warn_of_hold(struct nlattr *attrs, void *context)
{
	u32 digest = attr_u32(attrs, IB_STEWARD_A_HOLD_DIGEST);
	u64 guid = attr_u64(attrs, IB_STEWARD_A_HOLD_GUID);
	const struct targets *targets = context;
	const struct dest *dest;
	long index;

	array_for_each(dest, targets->set->dests, targets->set->count) {
		if (!guid || dest->node.guid != guid)
			continue;
		index = cc_file_state_of(targets->file, &dest->node);
		if (index < 0 || digest == digest_of(&targets->file->states[index]))
			continue;
		complain("warning: %s/%u holds another profile, which can undo this; %s",
			 attr_string(attrs, IB_STEWARD_A_HOLD_DEVICE),
			 attr_u32(attrs, IB_STEWARD_A_HOLD_PORT), "see 'cc release'");
	}
}

void cc_file_warn_of_writers(const struct cc_file *file, const struct dest_set *set)
{
	struct targets targets = { file, set };
	struct steward_error ignored;

	if (file->profile.for_opensm)
		complain("warning: %s",
			 "congestion_control TRUE tells an OpenSM that reads this file to write these ports too; give each port one owner");
	request_try(request_new_dump(IB_STEWARD_CMD_HOLD_GET), warn_of_hold, &targets, &ignored);
}

void cc_file_free(struct cc_file *file)
{
	profile_free(&file->profile);
	snapshot_free(&file->snapshot);
	snapshot_free(&file->bound);
	cc_pool_free(&file->mixes);
}
