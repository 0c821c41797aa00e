// SPDX-License-Identifier: GPL-2.0-only
/*
 * play health|links|trunks FIRST_SEED LIVES
 *
 * Gives the judge the readings that the watch, or a sweep every five minutes, would
 * take of each life, and holds its verdicts against the truth. Readings are left out
 * where nothing has happened since the last and nothing happens before the next.
 */
#include <stdlib.h>
#include <string.h>

#include "judge/judge.h"
#include "life.h"

#define LIFE_DAYS	5
#define FAR_POLL	10
#define SWEEP		(5 * MINUTE)
#define BOOT_MS		30000
#define SHOWN_OF_A_KIND	3

static const unsigned int counter_ids[COUNTERS] = {
	[SYMBOLS] = IB_STEWARD_COUNTER_SYMBOL_ERRORS,
	[RECOVERIES] = IB_STEWARD_COUNTER_LINK_RECOVERIES,
	[DOWNS] = IB_STEWARD_COUNTER_LINK_DOWNS,
	[RECEIVE] = IB_STEWARD_COUNTER_RECEIVE_ERRORS,
	[INTEGRITY] = IB_STEWARD_COUNTER_LINK_INTEGRITY_ERRORS,
	[OVERRUNS] = IB_STEWARD_COUNTER_BUFFER_OVERRUNS,
};

/* @broken is the first claim that did not hold, and @findings are those of that moment. */
struct player {
	const struct life *life;
	const struct life_observer *observer;
	struct life_state state;
	struct steward_watch_settings settings;
	struct steward_judge judge;
	unsigned int next_step;
	s32 now, last_step_at;

	/* A sweep */
	bool restarted[ENDS];

	/* The watch */
	s64 boot_ms;
	s32 located_from, far_from, down_at;
	u64 outages, outage_ms;
	unsigned long cleared[ENDS];

	const struct life_claim *broken;
	unsigned int count;
	struct steward_finding findings[STEWARD_CABLE_FINDINGS];
	struct life_truth truth;
	struct steward_cable cable;
};

static struct steward_rate rate_of(enum life_mode mode)
{
	return (struct steward_rate){ life_rates[mode].lanes, life_rates[mode].lane_gbps == 50 ?
				      STEWARD_SPEED_HDR : STEWARD_SPEED_EDR };
}

static struct steward_cable_reading read_link(const struct player *player)
{
	const struct life_state *state = &player->state;
	struct steward_cable_reading reading = { .link.down = !state->up };

	if (state->up) {
		reading.link.rate = rate_of(state->mode);
		reading.link.mbps = steward_rate_mbps(reading.link.rate);
	}
	return reading;
}

static void read_end(struct player *player, enum life_end end, struct steward_end_reading *out)
{
	out->guid = 0x100 + end;
	out->port = 1;
	out->cleared = player->cleared[end];
	player->cleared[end] = 0;
	for (enum life_counter counter = 0; counter < COUNTERS; counter++) {
		out->counts.values[counter_ids[counter]] = player->state.counts[end][counter];
		out->counts.bits[counter_ids[counter]] = player->state.wide[end] ? 64 :
			__builtin_popcountll(life_counter_max[counter]);
	}
}

static void unstick(struct player *player, enum life_end end)
{
	for (enum life_counter counter = 0; counter < COUNTERS; counter++)
		if (life_is_stuck(&player->state, end, counter))
			player->cleared[end] |= 1UL << counter_ids[counter];
	life_unstick(&player->state, end);
}

static void set_time(struct player *player, s32 now)
{
	player->now = now;
	player->judge.now_ms = now * 1000LL - player->boot_ms;
}

static bool can_read_far_end(const struct player *player)
{
	return player->state.up && !player->state.silent[FAR] &&
	       player->now >= player->located_from && player->now >= player->far_from;
}

static void watch(struct player *player, bool far_too)
{
	const struct life_state *state = &player->state;
	struct steward_cable_reading reading = read_link(player);
	bool located = state->up && player->now >= player->located_from;

	if (state->off[NEAR])
		return;
	if (located)
		reading.link.enabled = rate_of(HDR_4X);
	read_end(player, NEAR, &reading.ends[STEWARD_NEAR]);
	reading.outages = player->outages;
	if (!state->up)
		player->outage_ms = (player->now - player->down_at) * 1000LL;
	reading.outage_ms = player->outage_ms;
	player->outages = 0;
	player->outage_ms = 0;
	steward_cable_update(&player->cable, &player->judge, &reading, NULL);
	unstick(player, NEAR);

	if (!state->up || !far_too)
		return;
	reading = (struct steward_cable_reading){ .link = reading.link };
	if (can_read_far_end(player))
		read_end(player, FAR, &reading.ends[STEWARD_FAR]);
	else if (located || player->now < state->lids_at)
		reading.ends[STEWARD_FAR].silent = true;
	else
		return;
	steward_cable_update(&player->cable, &player->judge, &reading, NULL);
}

/* Without a subnet manager there is no sweep. Its other cables tell whether a switch restarted. */
static bool sweep(struct player *player)
{
	const struct life_state *state = &player->state;
	struct steward_cable_reading reading = read_link(player);

	if (player->now < state->lids_at)
		return false;
	reading.totals = true;
	if (state->up)
		reading.link.enabled = rate_of(HDR_4X);
	for (enum life_end end = NEAR; end < ENDS; end++) {
		bool is_switch = end == FAR || player->life->trunk;

		if (state->off[end] || (!state->up && !is_switch))
			continue;
		reading.ends[end].silent = state->silent[end];
		if (state->silent[end])
			continue;
		read_end(player, end, &reading.ends[end]);
		reading.ends[end].restarted = is_switch && player->restarted[end];
		reading.ends[end].steady = is_switch && !player->restarted[end];
		player->restarted[end] = false;
	}
	steward_cable_update(&player->cable, &player->judge, &reading, NULL);
	return true;
}

/* The evidence goes through a file, and the clock begins again. */
static void boot(struct player *player)
{
	static struct steward_evidence_item items[STEWARD_EVIDENCE_ITEMS];
	unsigned int count = steward_cable_export(&player->cable, items);
	s64 boot_ms = player->now * 1000LL - BOOT_MS;

	memset(&player->cable, 0, offsetof(struct steward_cable, items));
	for (unsigned int i = 0; i < count; i++) {
		items[i].time_ms -= boot_ms - player->boot_ms;
		steward_cable_import(&player->cable, &items[i]);
	}
	player->boot_ms = boot_ms;
	set_time(player, player->now);
	player->cable.bring_up_ms = player->judge.now_ms;
	player->outages = 0;
	player->outage_ms = 0;
}

/* The watch may take any time up to the manual's to find its far end again. */
static void put_off(s32 *time, s32 from, s32 at_most)
{
	s32 until = from + (from * 2654435761U >> 8) % (at_most - FAR_POLL);

	if (until > *time)
		*time = until;
}

static void tell_watch(struct player *player, const struct life_step *step, bool was_up)
{
	const struct life_observer *observer = player->observer;

	if (was_up && !player->state.up) {
		player->outages++;
		player->down_at = step->at;
	}
	if (!was_up && player->state.up) {
		player->outage_ms = (step->at - player->down_at) * 1000LL;
		put_off(&player->located_from, step->at, observer->relink);
	}
	if (step->action == POWER_ON && step->end == NEAR)
		boot(player);
	else if (step->action == ANSWER)
		put_off(&player->far_from, step->at, observer->retry);
	else if (step->action == MOVE_LIDS)
		put_off(&player->located_from, player->state.lids_at, observer->retry);
	if (step->action == REPAIRED && can_read_far_end(player)) {
		unstick(player, FAR);
		watch(player, true);
	}
}

static void take_steps(struct player *player, s32 until)
{
	const struct life *life = player->life;

	for (; player->next_step < life->count; player->next_step++) {
		const struct life_step *step = &life->steps[player->next_step];
		bool was_up = player->state.up;

		if (step->at > until)
			break;
		set_time(player, step->at);
		player->last_step_at = step->at;
		if (!life_apply(&player->state, step))
			continue;
		player->restarted[step->end] |= step->action == POWER_ON;
		if (player->observer->on_host)
			tell_watch(player, step, was_up);
		if (step->action == REPAIRED)
			steward_cable_clear(&player->cable);
	}
	set_time(player, until);
}

static unsigned int verdict(struct player *player)
{
	static const unsigned int bits[] = {
		[IB_STEWARD_HEALTH_OK] = MAY_BE_OK,
		[IB_STEWARD_HEALTH_WARNING] = MAY_WARN,
		[IB_STEWARD_HEALTH_CRITICAL] = MAY_BE_CRITICAL,
		[IB_STEWARD_HEALTH_UNKNOWN] = MAY_BE_UNKNOWN,
	};

	player->count = steward_cable_judge(&player->cable, &player->judge, player->findings);
	return bits[steward_findings_health(player->findings, player->count)] |
	       (player->state.up ? 0 : LINK_IS_DOWN);
}

/* The first of @next and the readings just before and after @change. */
static s32 around(const struct player *player, s32 next, s32 change)
{
	s32 period = player->observer->on_host ? FAR_POLL : SWEEP;
	s32 at = (change - 1) / period * period;

	if (at <= player->now)
		at += period;
	return at > player->now && at < next ? at : next;
}

/* The watch hears of a change of its link at once. */
static s32 next_reading(const struct player *player)
{
	const struct life *life = player->life;
	s32 next = life->length;

	for (unsigned int i = 0; i < player->truth.count; i++) {
		next = around(player, next, player->truth.claims[i].from);
		next = around(player, next, player->truth.claims[i].to);
	}
	if (player->next_step < life->count) {
		s32 at = life->steps[player->next_step].at;

		next = around(player, player->observer->on_host && at < next ? at : next, at);
	}
	next = around(player, next, player->last_step_at);
	next = around(player, next, player->located_from);
	next = around(player, next, player->far_from);
	return around(player, next, player->state.lids_at);
}

static const struct life_claim *play(struct player *player, const struct life *life,
				     const struct life_observer *observer)
{
	memset(player, 0, offsetof(struct player, findings));
	memset(&player->cable, 0, offsetof(struct steward_cable, items));
	player->life = life;
	player->observer = observer;
	player->state = life->birth;
	player->boot_ms = -BOOT_MS;
	steward_watch_default_settings(&player->settings, IB_STEWARD_PORT_KIND_INFINIBAND);
	if (life->rate_stated)
		player->settings.min_rate_mbps = steward_rate_mbps(rate_of(life->birth.mode));
	player->judge = (struct steward_judge){ &player->settings, IB_STEWARD_PORT_KIND_INFINIBAND,
						observer->on_host };
	life_truth(&player->truth, life, observer);

	for (s32 now = 0; now < life->length && !player->broken;) {
		bool read;

		take_steps(player, now);
		read = !player->state.off[NEAR];
		if (observer->on_host)
			watch(player, now % FAR_POLL == 0);
		else
			read = sweep(player);
		player->broken = life_check(&player->truth, now, read ? verdict(player) : 0);
		now = next_reading(player);
	}
	return player->broken;
}

/* Leaves out every episode without which the life still breaks a claim of that kind. */
static void reduce(struct player *player, struct life *life, const char *why)
{
	static struct life shorter;

	for (unsigned int episode = life->episodes; episode; episode--) {
		shorter = *life;
		life_drop_episode(&shorter, episode);
		if (play(player, &shorter, player->observer) && player->broken->why == why)
			*life = shorter;
	}
	play(player, life, player->observer);
}

static void show_failure(const struct player *player)
{
	char text[STEWARD_FINDING_TEXT];

	life_print_failure(player->life, player->broken, player->now);
	printf("#   %7d s  the judge finds%s\n", player->now, player->count ? "" : " nothing");
	for (unsigned int i = 0; i < player->count; i++) {
		steward_finding_describe(&player->findings[i], "the far end", text, sizeof(text));
		printf("#              %s: %s\n",
		       steward_health_names[player->findings[i].health].name, text);
	}
}

/* Claims that held, by their cause, and lives that broke one, by its words. */
struct score {
	unsigned long held[CAUSES + 1], wrong;
	unsigned int kinds;
	struct { const char *why; unsigned long lives; } kind[32];
};

static bool is_worth_showing(struct score *score, const char *why)
{
	unsigned int i = 0;

	while (i < score->kinds && score->kind[i].why != why)
		i++;
	if (i == score->kinds)
		score->kind[score->kinds++].why = why;
	score->wrong++;
	return score->kind[i].lives++ < SHOWN_OF_A_KIND;
}

static void show_score(const struct score *score, unsigned long lives)
{
	printf("# %lu cable-days, %lu of %lu lives wrong. Claims that held: %lu of sound cables",
	       lives * LIFE_DAYS, score->wrong, lives, score->held[CAUSES]);
	for (enum life_cause cause = FIRST_FAULT; cause < CAUSES; cause++)
		printf(", %lu of %s", score->held[cause], life_cause_names[cause]);
	printf("\n");
	for (unsigned int i = 0; i < score->kinds; i++)
		printf("#   %lu broke \"%s\"\n", score->kind[i].lives, score->kind[i].why);
}

int main(int argc, char **argv)
{
	static struct player player;
	static struct score score;
	static struct life life;
	const struct life_observer *observer;
	unsigned long first, lives;
	bool trunks;

	if (argc != 4) {
		fprintf(stderr, "usage: %s health|links|trunks FIRST_SEED LIVES\n", argv[0]);
		return 2;
	}
	observer = strcmp(argv[1], "health") ? &life_links : &life_health;
	trunks = !strcmp(argv[1], "trunks");
	first = strtoul(argv[2], NULL, 0);
	lives = strtoul(argv[3], NULL, 0);
	for (u64 seed = first; seed < first + lives; seed++) {
		struct life_plan plan = { seed, seed, LIFE_DAYS * DAY, 1, trunks };
		const struct life_claim *claims = player.truth.claims;

		life_make(&life, &plan);
		if (!play(&player, &life, observer)) {
			for (unsigned int i = 0; i < player.truth.count; i++)
				score.held[claims[i].cause] += claims[i].met;
		} else if (is_worth_showing(&score, player.broken->why)) {
			reduce(&player, &life, player.broken->why);
			show_failure(&player);
		}
	}
	show_score(&score, lives);
	return !!score.wrong;
}
