# SPDX-License-Identifier: GPL-2.0-only
#
# Read one suite's KTAP and print "passed failed skipped". Failures and skips go
# to dir/report, each failure with the lines that led up to it.

function report(text) {
	print text >> (dir "/report")
}

function report_context(    i) {
	for (i = (lines > 40 ? lines - 40 : 0); i < lines; i++)
		report(context[i])
	lines = 0
}

function fail(text) {
	report_context()
	report(text)
	failed++
}

BEGIN { plan = -1; lines = 0 }

/^1\.\.[0-9]+/ {
	plan = substr($1, 4) + 0
	if (plan == 0 && /# SKIP/) {
		skipped_all = 1
		report($0)
	}
	next
}
/^ok [0-9]+.*# SKIP/	{ seen++; skipped++; lines = 0; report($0); next }
/^ok [0-9]+/		{ seen++; passed++; lines = 0; next }
/^not ok [0-9]+/	{ seen++; fail($0); next }
!/^(K?TAP version|# Totals)/ { context[lines++] = $0 }

END {
	while ((getline line < (dir "/problem")) > 0)
		problem = problem (problem ? "\n" : "") line
	if (problem && FILENAME !~ /host$/)
		fail(problem)
	else if (plan < 0 || (plan == 0 && !skipped_all))
		fail("the suite planned no tests (exit status " status ")")
	else if (seen != plan)
		fail(plan " tests were planned, but " seen + 0 " reported")
	else if (status != 0 && !failed && !(skipped_all && status == 4))
		fail("the suite exited with status " status)
	print passed + 0, failed + 0, skipped + skipped_all
}
