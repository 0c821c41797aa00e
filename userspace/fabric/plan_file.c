// SPDX-License-Identifier: GPL-2.0-only
/* Plans as spreadsheets save them: CSV, with whichever separator the header row has. */
#include "userspace/lib/format.h"
#include "userspace/lib/rates.h"
#include "userspace/lib/textfile.h"
#include "names.h"
#include "plan.h"

#define SEPARATORS	",;\t"
#define DIGITS		"0123456789"
#define MAX_TITLE_LINES	100
#define MAX_HEADER	(256 << 10)

enum column { NODE, NODE_PORT, PEER, PEER_PORT, RATE, COLUMNS };

static const char *const column_names[COLUMNS] = { "node", "port", "peer", "peer_port", "rate" };

struct reader {
	/* Its line is the one on which the current row began. */
	struct textfile file;
	unsigned int lines_read;
	char separator;
	/* From 1; 0 for a column that the header lacks. */
	size_t places[COLUMNS];
	size_t width;
	struct steward_error *error;
};

static char *skip_blanks(const struct reader *reader, char *text)
{
	while (isblank((u8)*text) && *text != reader->separator)
		text++;
	return text;
}

/* Moves a quoted cell's text to where its quote was. Returns what follows it, or NULL. */
static char *unquote(struct reader *reader, char *cell)
{
	char *from = cell + 1;

	for (; *from != '"' || *++from == '"'; from++) {
		if (!*from)
			return NULL;
		reader->lines_read += *from == '\n';
		*cell++ = *from;
	}
	*cell = '\0';
	return skip_blanks(reader, from);
}

/* Returns 1 if the row has further cells. */
static int next_cell(struct reader *reader, char **cell)
{
	const char ends[] = { reader->separator, '\n', '\0' };
	char *start = skip_blanks(reader, reader->file.rest), *end;
	bool more;

	end = *start == '"' ? unquote(reader, start) : start + strcspn(start, ends);
	if (!end)
		return steward_fail(reader->error, -EINVAL, "a quote is not closed");
	if (!strchr(ends, *end))
		return steward_fail(reader->error, -EINVAL, "text follows a closing quote");

	more = *end == reader->separator;
	reader->file.rest = end + !!*end;
	*end = '\0';
	*cell = text_unwrap(start);
	return more;
}

/* "Peer Port" and "peer-port" too. */
static enum column column_of(const char *cell)
{
	for (enum column column = 0; column < COLUMNS; column++) {
		const char *name = column_names[column], *at = cell;

		while (*at && (*name == '_' ? !!strchr("_- ", *at) : tolower((u8)*at) == *name)) {
			name++;
			at++;
		}
		if (!*at && !*name)
			return column;
	}
	return COLUMNS;
}

/* Returns 1 if the next row is the header, with that separator. Its cells may have line breaks. */
static int try_header(struct reader *reader, char separator)
{
	char *copy = allocated(strndup(reader->file.rest, MAX_HEADER)), *cell;
	struct reader trial = { .file.rest = copy, .separator = separator };
	const char *twice = NULL;
	enum column column;
	int more = 1;
	size_t len;

	while (more > 0 && (more = next_cell(&trial, &cell)) >= 0) {
		trial.width++;
		column = column_of(cell);
		if (column == COLUMNS)
			continue;
		if (trial.places[column])
			twice = column_names[column];
		trial.places[column] = trial.width;
	}
	len = trial.file.rest - copy;
	free(copy);
	for (column = 0; column < RATE; column++) {
		if (more < 0 || len == MAX_HEADER || !trial.places[column])
			return 0;
	}
	if (twice)
		return steward_fail(reader->error, -EINVAL, "two columns are called %s", twice);

	reader->file.rest += len;
	reader->lines_read += trial.lines_read;
	reader->separator = separator;
	reader->width = trial.width;
	memcpy(reader->places, trial.places, sizeof(trial.places));
	return 1;
}

static int find_header(struct reader *reader)
{
	int found;

	while (reader->lines_read <= MAX_TITLE_LINES && reader->file.rest) {
		reader->file.line = ++reader->lines_read;
		for (const char *separator = SEPARATORS; *separator; separator++) {
			found = try_header(reader, *separator);
			if (found)
				return min(found, 0);
		}
		strsep(&reader->file.rest, "\n");
	}
	reader->file.line = 0;
	return steward_fail(reader->error, -EINVAL,
			    "it needs a header row with the columns node, port, peer and peer_port, below at most %u other lines",
			    MAX_TITLE_LINES);
}

static int read_cells(struct reader *reader, char *cells[COLUMNS])
{
	bool last_is_ours = false;
	size_t place = 0;
	int more = 1;
	char *cell;

	while (more) {
		more = next_cell(reader, &cell);
		if (more < 0)
			return more;
		place++;
		/* A separator in that cell, as in a rate of 2,5, would cut it short. */
		if (place > reader->width && last_is_ours && *cell)
			return steward_fail(reader->error, -EINVAL,
					    "it has more cells than the header");
		for (enum column column = 0; column < COLUMNS; column++) {
			if (reader->places[column] != place)
				continue;
			cells[column] = cell;
			last_is_ours = place == reader->width;
		}
	}
	return 0;
}

/* Spreadsheets write 17 as 17.0 or 17,00, and 2.5 as 2,5. Three digits may be thousands. */
static void plain_number(char *cell)
{
	char *point = cell + strspn(cell, DIGITS);

	if (point == cell || !*point || !strchr(".,", *point) || strspn(point + 1, DIGITS) > 2)
		return;
	*point = point[1 + strspn(point + 1, "0")] ? '.' : '\0';
}

/* What a formula leaves when it fails: #N/A, #REF! or #NAME?, in English or German. */
static bool is_formula_error(const char *text)
{
	size_t len = strcspn(text, SEPARATORS "\n ");

	return *text == '#' && (strchr("!?", text[len - 1]) ||
				(len == 4 && !strncmp(text, "#N/A", len)) ||
				(len == 3 && !strncmp(text, "#NV", len)));
}

static int read_end(char *const cells[COLUMNS], enum column column, struct plan_end *end,
		    struct steward_error *error)
{
	char *number = cells[column + 1];
	u64 port;

	end->name = cells[column];
	if (!*end->name)
		return steward_fail(error, -EINVAL, "%s is empty", column_names[column]);
	if (is_formula_error(end->name))
		return steward_fail(error, -EINVAL, "%s is '%.40s', the error of a formula",
				    column_names[column], end->name);
	squeeze_blanks(end->name);
	if (strlen(end->name) > PLAN_MAX_NAME || strchr(end->name, '\n'))
		return steward_fail(error, -EINVAL, "%s must be one line of at most %u bytes",
				    column_names[column], PLAN_MAX_NAME);

	plain_number(number);
	if (steward_text_number("", number, SWEEP_MAX_PORT, &port, NULL) || !port)
		return steward_fail(error, -EINVAL, "%s must be a number from 1 to %u, not '%.40s'",
				    column_names[column + 1], SWEEP_MAX_PORT, number);
	end->port = port;
	return 0;
}

static int read_cable(char *const cells[COLUMNS], struct plan_row *row, struct steward_error *error)
{
	const struct plan_end *ends = row->ends;
	int err;

	err = read_end(cells, NODE, &row->ends[0], error);
	if (err)
		return err;
	err = read_end(cells, PEER, &row->ends[1], error);
	if (err)
		return err;
	if (ends[0].port == ends[1].port && !strcasecmp(ends[0].name, ends[1].name))
		return steward_fail(error, -EINVAL, "both ends are the same port");
	plain_number(cells[RATE]);
	return *cells[RATE] ? rate_read("rate", cells[RATE], &row->mbps, error) : 0;
}

/* An empty row, one with remarks alone, or the header of a further sheet. */
static bool has_no_cable(char *const cells[COLUMNS])
{
	bool empty = true, header = true;

	for (enum column column = 0; column < RATE; column++) {
		empty &= !*cells[column];
		header &= column_of(cells[column]) == column;
	}
	return empty || header;
}

/* In a first column of the sheet's own, "#12" is the number of a cable. */
static bool is_comment(const struct reader *reader)
{
	const char *text = skip_blanks(reader, reader->file.rest);
	bool first_is_ours = false;

	if (*text != '#')
		return false;
	for (enum column column = 0; column < COLUMNS; column++)
		first_is_ours |= reader->places[column] == 1;
	return !is_formula_error(text) && (first_is_ours || !isdigit((u8)text[1]));
}

static int read_row(struct reader *reader, struct plan *plan)
{
	char none[] = "", *cells[COLUMNS] = { none, none, none, none, none };
	struct plan_row row = { .line = ++reader->lines_read };
	int err;

	reader->file.line = row.line;
	if (is_comment(reader)) {
		strsep(&reader->file.rest, "\n");
		return 0;
	}
	err = read_cells(reader, cells);
	if (err || has_no_cable(cells))
		return err;
	err = read_cable(cells, &row, reader->error);
	if (err)
		return err;
	if (plan->count == PLAN_MAX_ROWS)
		return steward_fail(reader->error, -E2BIG, "more cables than the limit of %u",
				    PLAN_MAX_ROWS);
	plan->rows = array_grow(plan->rows, plan->count, sizeof(row));
	plan->rows[plan->count++] = row;
	return 0;
}

static int compare_ends(const void *left, const void *right)
{
	const struct plan_end *const *a = left, *const *b = right;

	return strcasecmp((*a)->name, (*b)->name);
}

static void list_names(struct plan *plan)
{
	size_t count = STEWARD_ENDS * plan->count;
	struct plan_end **ends = allocated(calloc(count, sizeof(*ends)));

	for (size_t i = 0; i < count; i++)
		ends[i] = &plan->rows[i / STEWARD_ENDS].ends[i % STEWARD_ENDS];
	qsort(ends, count, sizeof(*ends), compare_ends);

	plan->names = allocated(calloc(count, sizeof(*plan->names)));
	for (size_t i = 0; i < count; i++) {
		if (!i || compare_ends(&ends[i - 1], &ends[i]))
			plan->names[plan->name_count++] = ends[i]->name;
		ends[i]->index = plan->name_count - 1;
	}
	free(ends);
}

int plan_parse(struct plan *plan, const char *path, char *text, struct steward_error *error)
{
	struct reader reader = { .file = { path, text }, .error = error };
	int err;

	*plan = (struct plan){ .text = text };
	err = find_header(&reader);
	while (!err && reader.file.rest && *reader.file.rest)
		err = read_row(&reader, plan);
	if (!err && !plan->count) {
		reader.file.line = 0;
		err = steward_fail(error, -EINVAL, "it has no cables");
	}
	if (err)
		return textfile_blame(&reader.file, err, error);
	list_names(plan);
	return 0;
}

static int compare_to_name(const void *key, const void *name)
{
	return strcasecmp(key, *(char *const *)name);
}

long plan_find_name(const struct plan *plan, const char *name)
{
	char **found;

	found = bsearch(name, plan->names, plan->name_count, sizeof(*found), compare_to_name);
	return found ? found - plan->names : -1;
}

void plan_free(struct plan *plan)
{
	free(plan->rows);
	free(plan->names);
	free(plan->text);
	*plan = (struct plan){};
}

/* Whether it would be read back as this node's name, and be no formula to a spreadsheet. */
static bool is_fit_for_a_cell(const char *label, const struct node *node)
{
	struct dest_name name = dest_of_label(label);

	if (!isalnum((u8)*label) || strlen(label) > PLAN_MAX_NAME)
		return false;
	for (const char *at = label; *at; at++) {
		if (!isascii(*at) || !isprint(*at) || *at == '"')
			return false;
	}
	return name.text || name.guid == node->node_guid;
}

static void print_end(const struct sweep_port *port)
{
	const struct node *node = &port->owner->node;
	const char *label = sweep_label(port->owner);

	if (!is_fit_for_a_cell(label, node))
		printf("0x%016llx", node->node_guid);
	else if (strpbrk(label, SEPARATORS))
		printf("\"%s\"", label);
	else
		fputs(label, stdout);
	printf(",%u,", port->num);
}

static int compare_cables(const void *left, const void *right)
{
	const struct sweep_port *const *a = left, *const *b = right;

	return compare_numbers(sweep_is_switch((*a)->owner), sweep_is_switch((*b)->owner)) ?:
	       sweep_compare_ports(*a, *b);
}

void plan_print(struct sweep *const *sweeps, size_t count)
{
	const struct sweep_port **cables = NULL, *port;
	size_t cable_count = 0;
	char *rate;

	for (size_t i = 0; i < count; i++) {
		sweep_for_each_port(sweeps[i], port) {
			if (!port->selected || !port->peer || !sweep_is_first_end(port, port->peer))
				continue;
			cables = array_grow(cables, cable_count, sizeof(port));
			cables[cable_count++] = port;
		}
	}
	if (!cable_count)
		die(STATUS_FAILED, "no cable was seen");
	qsort(cables, cable_count, sizeof(port), compare_cables);

	for (enum column column = 0; column < COLUMNS; column++)
		printf("%s%c", column_names[column], column == RATE ? '\n' : ',');
	for (size_t i = 0; i < cable_count; i++) {
		print_end(cables[i]);
		print_end(cables[i]->peer);
		rate = format_rate(steward_rate_of(cables[i]->info.active));
		puts(rate);
		free(rate);
	}
	free(cables);
}
