#!/usr/bin/env bash
# One MPI job that requeues itself until the sweep is done.
#
#   sbatch [-n RANKS] [-t TIME] slurm/sweep.sbatch SWEEP.yaml [OUT.h5] [options of capsweep run]
#
# CAPSWEEP               the program (default: on PATH, or else build/capsweep)
# CAPSWEEP_LAUNCHER      default: mpirun, or where there is none `srun --mpi=pmix`
# CAPSWEEP_MAX_RESTARTS  default: 50
#SBATCH --job-name=capsweep
#SBATCH --ntasks=4
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@90
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

warned='' child=''
trap 'warned=yes; [ -z "$child" ] || kill -USR1 "$child"' USR1 USR2

sweep=${1:?usage: sbatch sweep.sbatch SWEEP.yaml [OUT.h5] [options]}
shift
case ${1:--} in -*) ;; *) set -- -o "$@" ;; esac
capsweep=${CAPSWEEP:-$(command -v capsweep || echo build/capsweep)}
default=$(command -v mpirun >/dev/null && echo mpirun || echo srun --mpi=pmix)
read -ra launcher <<<"${CAPSWEEP_LAUNCHER:-$default}"

code=75
if [ -z "$warned" ]; then
    "${launcher[@]}" "$capsweep" run "$sweep" "$@" &
    child=$!
    [ -z "$warned" ] || kill -USR1 "$child"
    # A signal ends the wait, but not the run.
    while kill -0 "$child" 2>/dev/null; do wait "$child"; done
    wait "$child"
    code=$?
    child=''
fi

# A warning that comes before the ranks are ready for it kills them, and no work is lost.
case $code,$warned in 0,* | 2,*) exit "$code" ;; 75,* | *,yes) ;; *) exit "$code" ;; esac
if [ "${SLURM_RESTART_COUNT:-0}" -ge "${CAPSWEEP_MAX_RESTARTS:-50}" ]; then
    echo "Not requeued, after ${SLURM_RESTART_COUNT:-0} restarts: submit it again to go on." >&2
    exit 75
fi
echo "Work is left: requeueing." >&2
scontrol requeue "$SLURM_JOB_ID"
exit 75
