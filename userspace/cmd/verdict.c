// SPDX-License-Identifier: GPL-2.0-only
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "verdict.h"

static const char *const loud_names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

static void print_finding(const struct steward_finding *finding)
{
	const char *counter = steward_name_of(steward_counter_names, finding->counter);

	print_open_object(NULL);
	print_string("kind", steward_name_of(steward_finding_kind_names, finding->kind) ?: "other");
	print_string("health", steward_name_of(steward_health_names, finding->health));
	if (counter)
		print_string("counter", counter);
	print_string("found", finding->found);
	print_string("wanted", finding->wanted);
	if (finding->advice)
		print_string("advice", finding->advice);
	print_close();
}

static void print_json(const struct verdict *verdict, const struct steward_finding *findings,
		       size_t count)
{
	print_open_object(NULL);
	if (verdict->device)
		print_string("device", verdict->device);
	if (verdict->num >= 0)
		print_uint("port", verdict->num);
	print_string("health", steward_name_of(steward_health_names, verdict->health));
	if (verdict->port)
		print_bool("in_use", verdict->judged);
	print_open_list("findings");
	while (count--)
		print_finding(findings++);
	print_close();
	print_close();
}

static void put_escaped(const char *text)
{
	char *escaped = format_escaped(text);

	fputs(escaped, stdout);
	free(escaped);
}

/* What is wrong comes first, as a drain reason may be cut short. */
static void print_line(const struct verdict *verdict, const struct steward_finding *findings,
		       size_t count)
{
	char clause[STEWARD_FINDING_TEXT];
	const char *separator = "";
	size_t pass, i;

	printf("%s ", loud_names[verdict->health]);
	put_escaped(verdict->device ?: "node");
	if (verdict->num >= 0)
		printf("/%ld", verdict->num);
	printf("%s ", verdict->port && !verdict->judged ? " (not in use)" : "");
	for (pass = 0; pass < 2; pass++) {
		for (i = 0; i < count; i++) {
			bool fine = findings[i].health == IB_STEWARD_HEALTH_OK;

			if (fine != pass)
				continue;
			steward_finding_describe(&findings[i], clause, sizeof(clause));
			fputs(separator, stdout);
			put_escaped(clause);
			separator = "; ";
		}
	}
	putchar('\n');
}

static void print_those(const struct verdict *verdicts, size_t count, enum ib_steward_health health)
{
	for (size_t i = 0; i < count; i++) {
		const struct verdict *verdict = &verdicts[i];
		const struct watched_port *port = verdict->port;

		if (verdict->health == health)
			(options.json ? print_json : print_line)(verdict,
				port ? port->findings : &verdict->missing,
				port ? port->finding_count : 1);
	}
}

/* Worst first: monitoring systems show the first line alone. */
void verdicts_print(const struct verdict *verdicts, size_t count, enum ib_steward_health health)
{
	if (options.json) {
		print_open_object(NULL);
		print_string("health", steward_name_of(steward_health_names, health));
		print_open_list("ports");
	}
	print_those(verdicts, count, IB_STEWARD_HEALTH_CRITICAL);
	print_those(verdicts, count, IB_STEWARD_HEALTH_WARNING);
	print_those(verdicts, count, IB_STEWARD_HEALTH_UNKNOWN);
	print_those(verdicts, count, IB_STEWARD_HEALTH_OK);
	if (options.json) {
		print_close();
		print_close();
	}
}
