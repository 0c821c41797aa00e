// SPDX-License-Identifier: GPL-2.0-only
/* Prints a schema as netlink sees it, and fails on one that a record cannot hold. */
#include "kernel/schema/field.h"

void list(const char *name, const struct steward_schema *schema)
{
	size_t wide_bytes = 0;

	for (unsigned int id = 1; id < schema->ids; id++) {
		const struct steward_field *field = steward_schema_field(schema, id);
		const char *type;

		if (!field)
			continue;
		if (steward_field_is_wide(field)) {
			wide_bytes += field->bits / BITS_PER_BYTE;
			type = field->form == STEWARD_FORM_TEXT ? "string" : "binary";
		} else {
			type = field->bits > 32 ? "u64" : "u32";
		}
		printf("%s %u %s %s\n", name, id, field->name, type);
		if (!strcmp(type, "u64"))
			printf("%s %u pad pad\n", name, schema->pad);
	}

	if (schema->ids > STEWARD_FIELD_IDS || wide_bytes > STEWARD_RECORD_BYTES) {
		fprintf(stderr, "%s does not fit a record\n", name);
		exit(1);
	}
}
