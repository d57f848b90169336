#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own, which sees only a private loopback network and
# ends with the command.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    for program in unshare ip munged slurmctld slurmd; do
        command -v "$program" >/dev/null || {
            echo "$program is missing: this test needs root, iproute2, munge and slurm-wlm" >&2
            exit 1
        }
    done
    exec unshare --net --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
mkdir "$scratch/state" "$scratch/spool"
export SLURM_CONF=$scratch/slurm.conf OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,vader
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.sock,cred_expire=10
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/ctld.pid
SlurmdPidFile=$scratch/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
ReturnToService=2
KillWait=5
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=p Nodes=localhost Default=YES State=UP
EOF

await() {
    for _ in $(seq 150); do
        "$@" && return
        sleep 0.2
    done
    tail "$scratch"/*.log >&2
    return 1
}
node_is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }

ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's look-up wants an address besides 127.0.0.1
mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --key-file "$scratch/munge.key" --socket "$scratch/munge.sock" \
    --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" >"$scratch/munge.log" 2>&1 &
await test -S "$scratch/munge.sock"
slurmctld -D >"$scratch/ctld.log" 2>&1 &
slurmd -D -N localhost >"$scratch/d.log" 2>&1 &
await node_is_idle
"$@"
