// SPDX-License-Identifier: GPL-2.0-only
#include "format.h"
#include "print.h"
#include "prometheus.h"

#define PREFIX	"ibsteward_"

static const struct metric *open_metric;

static const char *type_of(const struct metric *metric)
{
	const char *suffix = strrchr(metric->name, '_');

	return suffix && !strcmp(suffix, "_total") ? "counter" : "gauge";
}

static void close_metric(void)
{
	if (open_metric && options.json) {
		print_close();
		print_close();
	}
}

static void begin_metric(const struct metric *metric, const char *name)
{
	close_metric();
	open_metric = metric;
	if (!options.json) {
		printf("# HELP %s %s\n# TYPE %s %s\n", name, metric->help, name, type_of(metric));
		return;
	}
	print_open_object(name);
	print_string("type", type_of(metric));
	print_string("help", metric->help);
	print_open_list("samples");
}

/* A device may be named almost anything. */
static void put_label_value(const char *value)
{
	char *valid = format_utf8(value), *next;

	for (next = valid; *next; next++) {
		if (strchr("\\\"\n", *next))
			putchar('\\');
		putchar(*next == '\n' ? 'n' : *next);
	}
	free(valid);
}

static void put_text_sample(const char *name, const struct label *label, const char *value)
{
	char separator = '{';

	fputs(name, stdout);
	for (; label->name; label++) {
		if (!label->value)
			continue;
		printf("%c%s=\"", separator, label->name);
		put_label_value(label->value);
		putchar('"');
		separator = ',';
	}
	printf("%s %s\n", separator == ',' ? "}" : "", value);
}

/* The value is a string, as in Prometheus's own JSON. */
static void put_json_sample(const struct label *label, const char *value)
{
	print_open_object(NULL);
	print_open_object("labels");
	for (; label->name; label++) {
		if (label->value)
			print_string(label->name, label->value);
	}
	print_close();
	print_string("value", value);
	print_close();
}

void prometheus_begin(void)
{
	if (options.json)
		print_open_object(NULL);
}

void prometheus_sample(const struct metric *metric, const struct label *labels, u64 value)
{
	char *text = metric->thousandths ? format("%llu.%03llu", value / 1000, value % 1000) :
					   format("%llu", value);
	char *name = format(PREFIX "%s", metric->name);

	if (metric != open_metric)
		begin_metric(metric, name);
	if (options.json)
		put_json_sample(labels, text);
	else
		put_text_sample(name, labels, text);
	free(name);
	free(text);
}

void prometheus_end(void)
{
	close_metric();
	if (options.json)
		print_close();
}
