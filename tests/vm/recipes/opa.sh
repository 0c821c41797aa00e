# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A guest layer: Omni-Path's diagnostic tools and fabric manager.

unpack_root opa-basic-tools opa-fm ibverbs-providers
pick 'opa*' 'usr/lib/opa*' 'etc/opa*' \
	'etc/libibverbs.d/hfi1*' 'usr/lib/*/libibverbs/libhfi1*'
pack_layer
