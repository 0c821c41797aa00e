// SPDX-License-Identifier: GPL-2.0-only
/*
 * `config check`, `diff` and `apply`. Each line of boot.conf is run by another
 * process of this program, so it means what it means on the command line.
 */
#include <fcntl.h>
#include <jansson.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/schema/inform.h"
#include "userspace/config/failures.h"
#include "userspace/lib/array.h"
#include "userspace/lib/format.h"
#include "userspace/lib/print.h"
#include "commands.h"

enum run_mode {
	RUN_CHECK,
	RUN_DRY,
	RUN_FOR_REAL,
};

/**
 * struct change - a command that brings a port closer to the file
 * @port: which
 * @line: the line that is run, or NULL
 * @words: else the command, whose last word is @value
 * @value: owned, or NULL
 * @was: what it replaces or removes, for people; or NULL
 */
struct change {
	const struct port *port;
	const struct conf_line *line;
	char *words[4];
	char *value;
	char *was;
};

/**
 * struct port_plan - what the file asks of one port
 * @port: which
 * @settings: all of them
 * @sets_in_use: a line does
 * @hold: the line that counts, or NULL
 * @hold_differs: the port does not hold that
 * @kept: the ids of the inform entries that a line asks for
 * @kept_count: how many
 */
struct port_plan {
	const struct port *port;
	struct steward_record settings;
	bool sets_in_use;
	const struct conf_line *hold;
	bool hold_differs;
	u32 *kept;
	size_t kept_count;
};

static const struct conf_command allowed[] = {
	{ &port_set_command, CONF_SETTINGS },
	{ &cc_hold_command, CONF_HOLD },
	{ &notice_subscribe_command, CONF_INFORM },
	{ &notice_forward_command, CONF_INFORM },
	{ &notice_collect_command, CONF_INFORM },
	{ &notice_listen_cc_command, CONF_INFORM },
	{}
};

static struct conf conf;
static struct change *changes;
static size_t change_count;
static enum exit_status status;
static bool at_boot;

/* A failure that another try may cure is worth one, whatever else is wrong. */
static void fail(enum exit_status how, const struct port *port, char *message)
{
	complain("%s", message);
	config_failures_add(message, port);
	free(message);
	if (status != STATUS_FAILED)
		status = how;
}

/* Returns the exit status. Standard output goes to @out, and standard error to @err. */
static int spawn(enum run_mode mode, const struct port *port, char *const *words, int out, int err)
{
	char *num = format("%u", port ? port->num : 0), **argv, **next;
	posix_spawn_file_actions_t actions;
	size_t count = 0;
	int result;
	pid_t pid;

	while (words[count])
		count++;
	argv = allocated(calloc(count + 8, sizeof(*argv)));
	next = argv;
	*next++ = "ibsteward";
	if (mode == RUN_CHECK)
		*next++ = CHECK_WORD;
	else
		next = mempcpy(next, (char *[]){ "-C", port->device, "-P", num },
			       4 * sizeof(*next));
	if (!at_boot || options.json)
		*next++ = "-j";
	if (mode == RUN_DRY)
		*next++ = "--dry-run";
	memcpy(next, words, count * sizeof(*next));

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
	errno = posix_spawn(&pid, "/proc/self/exe", &actions, NULL, argv, environ);
	if (errno || waitpid(pid, &result, 0) < 0)
		die(STATUS_FAILED, "cannot run a line: %s", strerror(errno));
	posix_spawn_file_actions_destroy(&actions);
	free(argv);
	free(num);
	return WIFEXITED(result) ? WEXITSTATUS(result) : STATUS_FAILED;
}

static FILE *open_scratch(void)
{
	FILE *file = fdopen(memfd_create("ibsteward", MFD_CLOEXEC), "r");

	if (!file)
		die(STATUS_FAILED, "cannot run a line: %s", strerror(errno));
	return file;
}

/*
 * Runs @words. Returns the JSON that they printed, which is null for a check, or
 * NULL with the status in *@how and the last message in *@cause. A check passes
 * other messages on; later runs would only repeat them. At boot, what a line
 * prints is for the journal.
 */
static json_t *run(enum run_mode mode, const char *origin, const struct port *port,
		   char *const *words, enum exit_status *how, char **cause)
{
	FILE *out = open_scratch(), *err = open_scratch();
	char *message = NULL;
	json_t *json = NULL;
	size_t size = 0;
	int result;

	result = spawn(mode, port, words, at_boot ? STDOUT_FILENO : fileno(out), fileno(err));
	rewind(out);
	rewind(err);
	*cause = NULL;
	while (getline(&message, &size, err) > 0) {
		if (*cause && mode == RUN_CHECK)
			complain("%s: %s", origin, *cause);
		free(*cause);
		message[strcspn(message, "\n")] = '\0';
		*cause = format("%s", strstr(message, ": ") ? strstr(message, ": ") + 2 : message);
	}
	if (result) {
		*how = result == STATUS_USAGE ? STATUS_USAGE : STATUS_FAILED;
		*cause = *cause ?: format("the command was killed");
	} else {
		if (*cause && mode == RUN_CHECK)
			complain("%s: %s", origin, *cause);
		free(*cause);
		json = json_loadf(out, 0, NULL) ?: json_null();
	}
	free(message);
	fclose(out);
	fclose(err);
	return json;
}

static json_t *run_on_port(enum run_mode mode, const char *origin, const struct port *port,
			   char *const *words)
{
	enum exit_status how;
	json_t *json;
	char *cause;

	json = run(mode, origin, port, words, &how, &cause);
	if (json)
		return json;
	fail(how, port, format("%s: %s %s/%u: %s", origin,
			       mode == RUN_DRY ? "cannot be applied to" : "not applied to",
			       port->device, port->num, cause));
	free(cause);
	return NULL;
}

/* A key file is root's alone, and a check needs no privilege. */
static const char *forbidden_file(const struct conf_line *line)
{
	for (char *const *word = line->words; *word; word++) {
		const char *path = *word + strcspn(*word, "/");

		if (*path && access(path, R_OK) && errno == EACCES)
			return path;
	}
	return NULL;
}

static void check_line(struct conf_line *line)
{
	const char *forbidden = line->error ? NULL : forbidden_file(line);
	enum exit_status how = STATUS_USAGE;
	char *cause;

	if (forbidden)
		complain("%s: warning: not checked, as this user may not read %s", line->origin,
			 forbidden);
	else if (!line->error && !run(RUN_CHECK, line->origin, NULL, line->words, &how, &cause))
		line->error = cause;
	if (line->error)
		fail(how, NULL, format("%s: %s", line->origin, line->error));
}

static void load_and_check(int argc, char **argv)
{
	struct steward_error error;
	struct conf_line *line;

	if (argc > 1)
		die_usage("name one file, or none for " CONF_PATH);
	if (conf_load(allowed, argv[0], &conf, &error))
		fail(STATUS_USAGE, NULL, format("%s", error.text));
	/* Where the units run, so that a relative path in a line means one thing. */
	if (chdir("/"))
		die(STATUS_FAILED, "cannot change to /: %s", strerror(errno));
	array_for_each(line, conf.lines, conf.count)
		check_line(line);
}

static int config_check(int argc, char **argv)
{
	load_and_check(argc, argv);
	if (options.json) {
		print_open_object(NULL);
		print_bool("valid", !status);
		print_close();
	}
	return status;
}

static struct change *add_change(const struct port *port, const struct conf_line *line)
{
	changes = array_grow(changes, change_count, sizeof(*changes));
	changes[change_count] = (struct change){ port, line };
	return &changes[change_count++];
}

static void add_command(const struct port *port, char *object, char *verb, char *value, char *was)
{
	*add_change(port, NULL) =
		(struct change){ port, NULL, { object, verb, value }, value, was };
}

static void take_settings(struct port_plan *plan, json_t *printed)
{
	struct steward_record *settings = &plan->settings;
	const char *name;
	json_t *value;
	int id;

	json_object_foreach(printed, name, value) {
		id = steward_schema_find(settings->schema, name);
		if (id == IB_STEWARD_A_WATCH_SETTINGS_IN_USE)
			plan->sets_in_use = json_is_boolean(value);
		if (id > 0)
			steward_record_set(settings, id,
					   json_is_true(value) + json_integer_value(value));
	}
}

static void plan_line(struct port_plan *plan, const struct conf_line *line)
{
	json_t *json = run_on_port(RUN_DRY, line->origin, plan->port, line->words);
	json_t *of_port = json_array_get(json_object_get(json, "ports"), 0);

	if (!json)
		return;
	if (line->kind == CONF_SETTINGS) {
		take_settings(plan, of_port);
	} else if (line->kind == CONF_HOLD) {
		plan->hold = line;
		plan->hold_differs = json_is_true(json_object_get(of_port, "changed"));
	} else {
		plan->kept = array_grow(plan->kept, plan->kept_count, sizeof(*plan->kept));
		plan->kept[plan->kept_count++] = json_integer_value(json_object_get(json, "id"));
		if (json_is_true(json_object_get(json, "changed")))
			add_change(plan->port, line);
	}
	json_decref(json);
}

static void plan_removal(struct nlattr *attrs, void *context)
{
	u32 id = attr_u32(attrs, IB_STEWARD_A_INFORM_ID);
	const struct port_plan *plan = context;
	const char *kind;

	/* An entry with a socket belongs to a running 'events --follow'. */
	if (attr_find(attrs, IB_STEWARD_A_INFORM_SOCKET) || port_of_reply(attrs) != plan->port ||
	    attr_u32(attrs, IB_STEWARD_A_INFORM_STATE) == IB_STEWARD_INFORM_STATE_LEAVING)
		return;
	for (size_t i = 0; i < plan->kept_count; i++) {
		if (plan->kept[i] == id)
			return;
	}
	kind = steward_name_of(steward_inform_kinds, attr_u32(attrs, IB_STEWARD_A_INFORM_KIND));
	add_command(plan->port, "notice", "remove", format("%u", id),
		    format("%s", kind ?: "other"));
}

static void plan_settings(const struct port_plan *plan)
{
	const struct port_watch *watched = plan->port->watch;
	const struct steward_record *now = &watched->parts[PART_SETTINGS];
	unsigned int id;

	steward_record_for_each(&plan->settings, id) {
		const char *name = now->schema->fields[id].name;
		u64 wanted = steward_record_get(&plan->settings, id);
		bool is_in_use = id == IB_STEWARD_A_WATCH_SETTINGS_IN_USE;
		bool wants_auto = is_in_use && !plan->sets_in_use;
		bool is_auto = is_in_use && watched->in_use_auto;

		if (wants_auto == is_auto && (is_auto || wanted == steward_record_get(now, id)))
			continue;
		add_command(plan->port, "port", "set",
			    wants_auto ? format("%s=auto", name) : format("%s=%llu", name, wanted),
			    is_auto ? format("auto") : format("%llu", steward_record_get(now, id)));
	}
}

static void plan_port(const struct port *port)
{
	struct port_plan plan = { port, port->watch->parts[PART_DEFAULTS] };
	const struct conf_line *line;

	array_for_each(line, conf.lines, conf.count) {
		if (conf_line_is_for(&conf, line, port))
			plan_line(&plan, line);
	}
	request_send(request_new_dump(IB_STEWARD_CMD_INFORM_GET), plan_removal, &plan);
	plan_settings(&plan);
	if (plan.hold_differs)
		add_change(port, plan.hold);
	else if (!plan.hold && port->watch->parts[PART_HOLD].present)
		add_command(port, "cc", "release", NULL, NULL);
	free(plan.kept);
}

static void run_lines(const struct port *port)
{
	const struct conf_line *line;

	array_for_each(line, conf.lines, conf.count) {
		if (!conf_line_is_for(&conf, line, port))
			continue;
		if (line->error)
			complain("%s: not applied to %s/%u", line->origin, port->device, port->num);
		else
			json_decref(run_on_port(RUN_FOR_REAL, line->origin, port, line->words));
	}
}

/* A plane of a multi-plane adapter has no watch, and takes no line. */
static void visit_ports(void (*each)(const struct port *))
{
	const struct conf_line *line;
	const struct port *port;
	char *selector;

	if (!ports_fetch_watches(BIT(PART_HOLD)))
		exit(STATUS_FAILED);
	/* A unit may start after its device has been renamed. */
	if (!at_boot)
		ports_selected(&(size_t){ 0 });
	for_each_watched_port(port)
		each(port);

	array_for_each(line, conf.lines, conf.count) {
		if (ports_narrowed() || line->error || !line->ports.count ||
		    conf_selector_is_used(&line->ports))
			continue;
		selector = selector_format(&line->ports);
		complain("%s: warning: no port matches '%s'", line->origin, selector);
		free(selector);
	}
}

static char *const *words_of(const struct change *change)
{
	return change->line ? change->line->words : change->words;
}

static void print_change(const struct change *change)
{
	char *command = NULL;
	size_t size;
	FILE *to = allocated(open_memstream(&command, &size));

	for (char *const *word = words_of(change); *word; word++)
		fprintf(to, "%s%s", *word, word[1] ? " " : "");
	fclose(to);

	print_text("%s/%u: %s%s%s%s", change->port->device, change->port->num, command,
		   change->was ? " (was " : "", change->was ?: "", change->was ? ")" : "");
	print_json_only(true);
	print_open_object(NULL);
	port_print_name(change->port);
	print_string("command", command);
	if (change->was)
		print_string("was", change->was);
	print_close();
	print_json_only(false);
	free(command);
}

static bool make_change(const struct change *change)
{
	json_t *json = run_on_port(RUN_FOR_REAL, change->line ? change->line->origin : CONF_PATH,
				   change->port, words_of(change));

	json_decref(json);
	return json;
}

static void walk_changes(bool make)
{
	const struct change *change;
	size_t done = 0;

	print_open_object(NULL);
	print_open_items("changes");
	/* Lines come last, since what they replace may stand in their way. */
	for (int lines = 0; lines < 2; lines++) {
		array_for_each(change, changes, change_count) {
			if (!!change->line != lines || (make && !make_change(change)))
				continue;
			print_change(change);
			done++;
		}
	}
	print_close();
	print_text("%s", !done ? "unchanged" : make ? "changed" : "would change");
	print_json_only(true);
	print_bool("changed", done);
	print_json_only(false);
	print_close();
}

/* The module never tells its key, so it gets it each time, with a setting that stays as it is. */
static void hand_over_sa_keys(void)
{
	const struct conf_line *line;
	const struct port *port;
	char *same;

	ports_fetch_watches(0);
	for_each_watched_port(port) {
		same = format("peer_poll_ms=%llu",
			      steward_record_get(&port->watch->parts[PART_SETTINGS],
						 IB_STEWARD_A_WATCH_SETTINGS_PEER_POLL_MS));
		array_for_each(line, conf.lines, conf.count) {
			char *file = (char *)line->sa_key_file;
			char *const words[] = { "--sa-key-file", file, "port", "set", same, NULL };

			if (line->kind == CONF_SETTINGS && file &&
			    conf_line_is_for(&conf, line, port))
				json_decref(run_on_port(RUN_FOR_REAL, line->origin, port, words));
		}
		free(same);
	}
}

static bool plan(int argc, char **argv)
{
	load_and_check(argc, argv);
	if (!status)
		visit_ports(plan_port);
	return !status;
}

static int config_diff(int argc, char **argv)
{
	if (!plan(argc, argv))
		return status;
	walk_changes(false);
	return change_count ? STATUS_DIFFERENT : STATUS_DONE;
}

static int config_apply(int argc, char **argv)
{
	bool refused = false;

	if (at_boot && options.dry_run)
		die_usage("--boot has no dry run");
	if (at_boot) {
		load_and_check(argc, argv);
		visit_ports(run_lines);
	} else if (plan(argc, argv)) {
		walk_changes(!options.dry_run);
		if (!options.dry_run)
			hand_over_sa_keys();
	} else {
		refused = true;
	}
	if (!options.dry_run)
		config_failures_store(&conf);
	if (refused)
		die(status, "nothing was changed");
	return status;
}

static const struct argp_option apply_rows[] = {
	{ "boot", OPTION_FIRST, NULL, 0,
	  "as the units do: run every good line, even beside a bad one, and undo nothing" },
	{}
};

static const struct option_table apply_options = { apply_rows, .given = &at_boot };

const struct command config_check_command = {
	.name = "config check",
	.arguments = "[FILE]",
	.summary = "name each bad line of boot.conf",
	.help = "FILE is " CONF_PATH " by default. Needs no module and no privilege.\n",
	.takes = TAKES_JSON,
	.run = config_check,
};

const struct command config_diff_command = {
	.name = "config diff",
	.arguments = "[FILE]",
	.summary = "show where this node differs from boot.conf",
	.help = "Prints the commands that 'config apply' would run.\n",
	.epilog = "Exit status: 0 no difference, 3 differences, 2 a bad file, 1 a failure.\n",
	.takes = TAKES_PORTS | TAKES_JSON,
	.run = config_diff,
};

const struct command config_apply_command = {
	.name = "config apply",
	.arguments = "[FILE]",
	.summary = "make this node match boot.conf",
	.help =
"Settings that FILE does not give return to their defaults. Subscriptions,\n"
"forwards, collections and held profiles that it does not ask for end. The last\n"
"line says changed or unchanged. A file with a bad line changes nothing.\n",
	.tables = { &apply_options },
	.takes = TAKES_PORTS | TAKES_JSON | TAKES_DRY_RUN,
	.run = config_apply,
};
