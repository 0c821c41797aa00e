// SPDX-License-Identifier: GPL-2.0-only
/*
 * play_lives health|links SITE HOURS
 *
 * Plays seeded lives on the test fabric, and holds the product's verdicts against
 * the truth. Whatever is to be done, it prints as a command for lives.sh, and waits
 * for a line. Lines that begin with '#' are remarks.
 */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/lives/life.c"
#include "tests/lives/truth.c"

#define CABLES		7
#define PACE		16
#define HOSTS		3
#define SAMPLE		5
#define SWEEP		(5 * MINUTE)
/* What the subnet manager may need to find a link, and to activate it. */
#define SM_SECONDS	30

/* @ports and @nodes are the test fabric's names for the two ends. */
static struct cable {
	struct life life;
	struct life_truth truth;
	struct life_state state;
	unsigned int next_step, swept;
	s32 up_at;
	bool wrong;
	char ports[ENDS][16], nodes[ENDS][16];
} cables[CABLES];

static const struct life_observer *observer;
static bool blamed_another;

static __printf(1, 2) void order(const char *format, ...)
{
	char done[8];
	va_list args;

	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	if (!fgets(done, sizeof(done), stdin))
		exit(2);
}

static void set_counts(const struct cable *cable, enum life_end end)
{
	for (enum life_counter counter = 0; counter < COUNTERS; counter++)
		order("fabric_set %s %s=0 %s+=%llu", cable->ports[end],
		      life_counter_names[counter], life_counter_names[counter],
		      cable->state.counts[end][counter]);
}

static void set_mode(const struct cable *cable)
{
	static const int widths[] = { [1] = 1, [2] = 16, [4] = 2 };
	const struct life_rate *rate = &life_rates[cable->state.mode];

	order("fabric_set %s width=%d speed=%d", cable->ports[NEAR], widths[rate->lanes],
	      rate->lane_gbps == 50 ? 64 : 32);
}

/* Each switch end has a leaf to itself. Sweeps also get trunks, and hosts that only answer. */
static void lay(struct cable *cable, u64 site, s32 length)
{
	const struct life_rate *rate;
	int number = cable - cables + 1;
	bool trunk = !observer->on_host && number > HOSTS;

	life_make(&cable->life,
		  &(struct life_plan){ site * 100 + number, site, length, PACE, trunk });
	life_truth(&cable->truth, &cable->life, observer);
	cable->state = cable->life.birth;
	if (trunk)
		sprintf(cable->nodes[NEAR], "sw%d", number + CABLES - HOSTS);
	else
		sprintf(cable->nodes[NEAR], "%s%d", observer->on_host ? "sfab" : "h", number);
	sprintf(cable->ports[NEAR], "%.8s/%d", cable->nodes[NEAR], trunk ? 10 : 1);
	sprintf(cable->nodes[FAR], "sw%d", number);
	sprintf(cable->ports[FAR], "sw%d/%d", number, observer->on_host || trunk ? 10 : 1);

	order("fabric plug %s %s", cable->ports[NEAR], cable->ports[FAR]);
	set_mode(cable);
	for (enum life_end end = NEAR; end < ENDS; end++) {
		order("fabric_set %s pma_caps2=%d", cable->ports[end], 2 * cable->state.wide[end]);
		set_counts(cable, end);
	}
	rate = &life_rates[cable->state.mode];
	if (cable->life.rate_stated)
		order("state_%s_rate %s %s %u", observer->name, cable->ports[NEAR],
		      cable->ports[FAR], rate->lanes * rate->lane_gbps);
}

static void step_clock(s32 seconds)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_sec += seconds;
	if (clock_settime(CLOCK_REALTIME, &now))
		abort();
}

/* What all cables of the site share is done for the first. */
static void take_step(struct cable *cable, const struct life_step *step)
{
	const char *port = cable->ports[step->end];
	bool first = cable == cables;

	switch (step->action) {
	case POWER_OFF:
	case POWER_ON:
		if (step->cause != HOST_REBOOT || !observer->on_host)
			order("fabric power %s %s", cable->nodes[step->end],
			      step->action == POWER_ON ? "on" : "off");
		else if (first)
			order(step->action == POWER_ON ? "boot" : "shut_down");
		break;
	case LINK_DOWN:
	case LINK_UP:
		order("fabric link %s %s", port, step->action == LINK_UP ? "up" : "down");
		break;
	case RETRAIN:
		set_mode(cable);
		break;
	case ERRORS:
		order("fabric_set %s %s+=%d", port, life_counter_names[step->counter], step->value);
		break;
	case CLEAR:
		set_counts(cable, step->end);
		break;
	case SILENCE:
	case ANSWER:
		order("fabric_set %s fault_class=pm dead=%d", port, step->action == SILENCE);
		break;
	case MOVE_LIDS:
		if (first)
			order("opensm_stop KILL");
		break;
	case CLOCK_STEP:
		if (first)
			step_clock(step->value);
		break;
	case REPAIRED:
		order("clear_%s %s", observer->name, cable->ports[NEAR]);
		break;
	}
}

static void take_steps(struct cable *cable, s32 now)
{
	for (; cable->next_step < cable->life.count; cable->next_step++) {
		const struct life_step *step = &cable->life.steps[cable->next_step];

		if (step->at > now)
			break;
		if (!cable->state.up)
			cable->up_at = now;
		if (life_apply(&cable->state, step))
			take_step(cable, step);
	}
}

static bool file_begins(const char *word, const char *device, const char *name)
{
	char path[128], text[16] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/%s", device, name);
	file = fopen(path, "r");
	if (!file || !fgets(text, sizeof(text), file))
		abort();
	fclose(file);
	return !strncmp(text, word, strlen(word));
}

/* A link is up for its host once the subnet manager has made it active. */
static unsigned int health_of(const struct cable *cable)
{
	const char *device = cable->nodes[NEAR], *health = "steward/1/health";

	if (!cable->state.up)
		return 0;
	if (file_begins("ok", device, health))
		return MAY_BE_OK;
	if (!file_begins("4", device, "ports/1/state"))
		return 0;
	if (file_begins("warning", device, health))
		return MAY_WARN;
	return file_begins("critical", device, health) ? MAY_BE_CRITICAL : MAY_BE_UNKNOWN;
}

static bool names_port(const char *line, const char *node_label, const char *port_label,
		       const struct cable *cable)
{
	char node[64], port[64];

	sprintf(node, "%s=\"%s\"", node_label, cable->nodes[NEAR]);
	sprintf(port, "%s=\"%s\"", port_label, strchr(cable->ports[NEAR], '/') + 1);
	return strstr(line, node) && strstr(line, port);
}

/* A sweep knows only what the subnet manager does. */
static bool is_settled(const struct cable *cable, s32 now)
{
	return cable->state.up && now >= cable->up_at + SM_SECONDS &&
	       now >= cable->state.lids_at + SM_SECONDS;
}

/*
 * An end that was not read makes its cable unknown, which is as good as a warning.
 * The cables that have no life of their own are sound, but go with their switches.
 */
static void take_sample(const char *line, s32 now)
{
	static const unsigned int verdicts[] = { MAY_BE_OK, MAY_WARN, MAY_BE_CRITICAL, MAY_WARN };
	unsigned int verdict = verdicts[atoi(strrchr(line, ' ')) & 3];
	struct cable *cable;
	bool settled = true;

	for (cable = cables; cable < cables + CABLES; cable++) {
		settled &= is_settled(cable, now);
		if (names_port(line, "{node", ",port", cable) ||
		    names_port(line, ",peer", ",peer_port", cable)) {
			cable->swept = verdict;
			return;
		}
	}
	if (verdict == MAY_BE_CRITICAL && (settled || !strstr(line, "cause=\"gone\""))) {
		printf("# WRONG at %d s: a sound cable is critical: %s", now, line);
		blamed_another = true;
	}
}

static void sweep(s32 now)
{
	char line[1024];
	FILE *metrics;

	order("sweep");
	metrics = fopen("/tmp/links.prom", "r");
	for (unsigned int i = 0; i < CABLES; i++)
		cables[i].swept = MAY_BE_UNKNOWN;
	while (fgets(line, sizeof(line), metrics))
		if (strstr(line, "ibsteward_cable_health{") == line)
			take_sample(line, now);
	fclose(metrics);
}

static unsigned int swept_health_of(const struct cable *cable, s32 now)
{
	if (!cable->state.up || now < cable->state.lids_at)
		return 0;
	return is_settled(cable, now) ? cable->swept : MAY_WARN | MAY_BE_CRITICAL;
}

static void check(struct cable *cable, s32 now)
{
	const struct life_claim *broken;

	if (cable->wrong)
		return;
	broken = life_check(&cable->truth, now, observer->on_host ? health_of(cable) :
								    swept_health_of(cable, now));
	if (!broken)
		return;
	cable->wrong = true;
	life_print_failure(&cable->life, broken, now);
	order("explain_%s %s", observer->name, cable->ports[NEAR]);
}

static int show_score(s32 length)
{
	unsigned int sound = 0, bad = 0, wrong = 0;
	const struct cable *cable;

	for (cable = cables; cable < cables + CABLES; cable++) {
		wrong += cable->wrong;
		for (unsigned int i = 0; i < cable->truth.count; i++) {
			const struct life_claim *one = &cable->truth.claims[i];

			*(one->cause == CAUSES ? &sound : &bad) += one->met;
		}
	}
	printf("# %.1f cable-days, %u of %d lives wrong. Claims that held: %u sound, %u bad\n",
	       (double)CABLES * length / DAY, wrong, CABLES, sound, bad);
	return wrong || blamed_another || !sound || !bad;
}

int main(int argc, char **argv)
{
	struct timespec next;
	struct cable *cable;
	s32 length, period;

	if (argc != 4)
		return 2;
	observer = strcmp(argv[1], "health") ? &life_links : &life_health;
	period = observer->on_host ? SAMPLE : SWEEP;
	length = atoi(argv[3]) * HOUR;
	for (cable = cables; cable < cables + CABLES; cable++)
		lay(cable, strtoul(argv[2], NULL, 0), length);
	order("begin_%s", observer->name);

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (s32 now = 0; now < length; now++, next.tv_sec++) {
		bool sample = now % period == 1, due = sample || now == cables->state.lids_at;

		for (cable = cables; cable < cables + CABLES; cable++)
			due |= cable->next_step < cable->life.count &&
			       cable->life.steps[cable->next_step].at <= now;
		if (!due)
			continue;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
		if (sample && !observer->on_host)
			sweep(now);
		for (cable = cables; cable < cables + CABLES; cable++)
			if (sample)
				check(cable, now - 1);
		for (cable = cables; cable < cables + CABLES; cable++)
			take_steps(cable, now);
		if (now && now == cables->state.lids_at)
			order("start_sm_with_new_lids");
	}
	return show_score(length);
}
