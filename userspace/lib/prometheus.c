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

static void begin_metric(const struct metric *metric)
{
	char *name = format(PREFIX "%s", metric->name);

	close_metric();
	open_metric = metric;
	if (options.json) {
		print_open_object(name);
		print_string("type", type_of(metric));
		print_string("help", metric->help);
		print_open_list("samples");
	} else {
		printf("# HELP %s %s\n# TYPE %s %s\n", name, metric->help, name, type_of(metric));
	}
	free(name);
}

/* A fabric has millions of these, for which printf() is too slow. */
static void put(const char *text)
{
	while (*text)
		putchar_unlocked(*text++);
}

/* A node may call itself anything. */
static void put_label_value(const char *value)
{
	char *text = format_escaped(value);

	for (const char *next = text; *next; next++) {
		if (*next == '\\' || *next == '"')
			putchar_unlocked('\\');
		putchar_unlocked(*next);
	}
	free(text);
}

static void put_text_sample(const char *name, const struct label *label, const char *value)
{
	char separator = '{';

	put(PREFIX);
	put(name);
	for (; label->name; label++) {
		if (!label->value)
			continue;
		putchar_unlocked(separator);
		put(label->name);
		put("=\"");
		put_label_value(label->value);
		putchar_unlocked('"');
		separator = ',';
	}
	put(separator == ',' ? "} " : " ");
	put(value);
	putchar_unlocked('\n');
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

static void put_sample(const struct metric *metric, const struct label *labels, const char *text)
{
	if (metric != open_metric)
		begin_metric(metric);
	if (options.json)
		put_json_sample(labels, text);
	else
		put_text_sample(metric->name, labels, text);
}

void prometheus_sample(const struct metric *metric, const struct label *labels, u64 value)
{
	char text[sizeof("18446744073709551.615")];

	if (metric->thousandths)
		snprintf(text, sizeof(text), "%llu.%03llu", value / 1000, value % 1000);
	else
		snprintf(text, sizeof(text), "%llu", value);
	put_sample(metric, labels, text);
}

void prometheus_real(const struct metric *metric, const struct label *labels, double value)
{
	char text[sizeof("-1.23456e-308")];

	snprintf(text, sizeof(text), "%g", value);
	put_sample(metric, labels, text);
}

void prometheus_end(void)
{
	close_metric();
	if (options.json)
		print_close();
}
