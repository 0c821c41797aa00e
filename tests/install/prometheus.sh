# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154  # run sets variables
#
# Steps of node.sh: Debian's node_exporter and Prometheus take what the two
# timers write, and judge it by the installed rules.

BAD_PORT=sfab2/1
TRUNK=sw1/33

# prometheus_says PATH [JQ-OPTION...] FILTER
prometheus_says() {
	{
		printf 'GET /api/v1/%s HTTP/1.0\r\n\r\n' "$1" >&3
		sed '1,/^\r$/d' <&3 | jq -r -e "${@:2}"
	} 3<>/dev/tcp/127.0.0.1/9090
}

# prometheus_has QUERY: which has no blanks.
prometheus_has() {
	prometheus_says "query?query=$1" '.data.result | length > 0' >/dev/null
} 2>/dev/null

rules_ran_after() {
	prometheus_says rules "[.data.groups[].lastEvaluation[:19] + \"Z\" | fromdate > $1] | all" \
		>/dev/null
}

# Run both units, as their timers would in time, and wait until Prometheus has judged that.
next_round() {
	local start=$EPOCHSECONDS

	assert_status 0 systemctl start ibsteward-metrics ibsteward-links
	wait_for -t 300 prometheus_has "count(node_textfile_mtime_seconds>=$start)==2"
	wait_for -t 300 rules_ran_after "$EPOCHSECONDS"
}

# An alert that has lapsed in between has a later time.
firing() {
	prometheus_says alerts '[.data.alerts[] | select(.state == "firing") |
		"\(.labels.alertname) \(.annotations.summary) since \(.activeAt)"] | sort | join("\n")'
}

# sweep_has SAMPLE: the subnet manager takes a while to see a change, and systemd
# allows five starts in ten seconds.
sweep_has() {
	nap 3
	systemctl start ibsteward-links
	grep -q "^ibsteward_$1" "${METRICS%.prom}-links.prom"
}

test_prometheus_takes_both_files() {
	adduser --quiet --system --group --no-create-home prometheus
	chown prometheus: /var/lib/prometheus/metrics2
	echo 'ARGS=--web.listen-address=127.0.0.1:9090' >/etc/default/prometheus
	echo 'ARGS=--web.listen-address=127.0.0.1:9100 --collector.disable-defaults' \
		--collector.textfile --web.disable-exporter-metrics >/etc/default/prometheus-node-exporter
	cat >/etc/prometheus/prometheus.yml <<-'END'
		global: { scrape_interval: 5s, evaluation_interval: 5s }
		rule_files: [ /usr/share/doc/ibsteward/examples/*-rules.yml ]
		scrape_configs: [ { job_name: node, static_configs: [ targets: [ "127.0.0.1:9100" ] ] } ]
	END
	assert_status 0 systemctl start prometheus-node-exporter prometheus
	wait_for -t 600 prometheus_has 'ibsteward_errors_total'
	assert prometheus_has 'node_textfile_scrape_error==0'

	printf '%s\n' '[Service]' 'Environment=METRICS_OPTIONS=--brief' >"$TMP/override"
	export SYSTEMD_EDITOR="cp $TMP/override"
	as_documented 'systemctl edit ibsteward-metrics'
	next_round
	refute prometheus_has 'ibsteward_errors_total'
	assert prometheus_has 'count(ibsteward_port_state)==4'
	assert prometheus_has 'ibsteward_links_health==0'
	assert_eq "$(prometheus_says rules '[.data.groups[].rules[].health] | unique[]')" ok
	assert_eq "$(firing)" ''
}

test_alerts_fire() {
	assert_status 0 ibsteward port set $BAD_PORT grace_s=0 window_s=3600
	fabric_set $BAD_PORT symbol_errors+=5000
	fabric link $TRUNK down
	wait_for -t 300 file_is /sys/class/infiniband/sfab2/steward/1/health critical
	wait_for -t 300 sweep_has 'cable_health.*type="trunk".* 2$'
	next_round
	firing >"$TMP/alerts"
	assert_status 0 sed 's/ since .*//' "$TMP/alerts"
	assert_eq "$stdout" "$(printf '%s\n' \
		'IbCableCritical sfab2/1 <-> sw0/3: symbol_errors' \
		'IbCableCritical sw1/33 <-> sw2/3: gone' \
		'IbLinkCritical 127.0.0.1:9100 sfab2/1: symbol_errors is critical; cable to sw0/3')"
}

# Nothing more happens, so these runs have only their memory to go by.
test_alerts_last() {
	next_round
	next_round
	assert_file "$TMP/alerts" "$(firing)"
}

test_alerts_outlast_an_sm_outage() {
	opensm_stop KILL
	next_round
	assert prometheus_has 'ibsteward_subnet_health==3'
	assert_file "$TMP/alerts" "$(firing)"
	opensm_start sfab0 1
	next_round
	refute prometheus_has 'ibsteward_subnet_health==3'
	assert_file "$TMP/alerts" "$(firing)"
}

test_alerts_resolve() {
	fabric link $TRUNK up
	wait_for -t 300 fabric_is $TRUNK state=4
	assert_status 0 ibsteward port clear $BAD_PORT --note 'new cable'
	assert_status 0 ibsteward links --clear $BAD_PORT $TRUNK --note 'new cables'
	next_round
	assert prometheus_has 'ibsteward_links_health==0'
	assert prometheus_has 'ibsteward_up==1'
	assert_eq "$(firing)" ''
}
