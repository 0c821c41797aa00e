# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A guest layer: Python, and the kernel's YNL client as `ynl`.

unpack_root python3-minimal python3.11-minimal libpython3.11-stdlib \
	libpython3.11-minimal python3-yaml
pick 'python3*' usr/lib/python3 usr/lib/python3.11
rm -rf layer/usr/lib/python3.11/{test,pydoc_data,lib2to3,unittest,config-*}

source=$(cached source)
mkdir -p layer/usr/share
cp -r "$source/tools/net/ynl" layer/usr/share
printf '%s\n' '#!/bin/sh' 'exec python3 /usr/share/ynl/cli.py --no-schema "$@"' \
	>layer/usr/bin/ynl
chmod +x layer/usr/bin/ynl

# Compiling the library at each start would take a guest many seconds.
libdir=$PWD/root/usr/lib/x86_64-linux-gnu
PYTHONHOME=$PWD/layer/usr "$libdir/$LOADER" --library-path "$libdir" \
	layer/usr/bin/python3 -m compileall -q --invalidation-mode unchecked-hash \
	layer/usr/lib/python3* layer/usr/share/ynl
pack_layer
