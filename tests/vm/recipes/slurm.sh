# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A guest layer: Slurm's controller, node daemon and commands, and Debian's
# /bin/sh to run a health check with.

unpack_root slurmctld slurmd slurm-client slurm-wlm-basic-plugins dash
plugins=usr/lib/x86_64-linux-gnu/slurm-wlm
# These would bring in large libraries.
rm root/$plugins/{mpi_pmix*,openapi_*,rest_*,*_lua.so}
# The programs look for it by a path that is not there on the host.
ln -s slurm-wlm/libslurmfull.so root/usr/lib/x86_64-linux-gnu
pick 'slurm*-wlm' sinfo scontrol sdiag salloc scancel dash $plugins
for daemon in slurmctld slurmd slurmstepd; do
	ln -s $daemon-wlm layer/usr/bin/$daemon
done
ln -s dash layer/usr/bin/sh
pack_layer
