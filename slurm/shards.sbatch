#!/usr/bin/env bash
# A job array. Each task runs one shard on one core, into a file of its own, and requeues itself
# until that is done. The last task to finish merges the shards into OUT.h5.
#
#   sbatch [--array=0-99] [-t TIME] slurm/shards.sbatch SWEEP.yaml [OUT.h5] [options of capsweep run]
#
# CAPSWEEP               the program (default: on PATH, or else build/capsweep)
# CAPSWEEP_MAX_RESTARTS  of each task; default: 50
#SBATCH --job-name=capsweep
#SBATCH --array=0-15
#SBATCH --ntasks=1
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@90
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

warned='' child=''
trap 'warned=yes; [ -z "$child" ] || kill -USR1 "$child"' USR1 USR2

sweep=${1:?usage: sbatch shards.sbatch SWEEP.yaml [OUT.h5] [options]}
shift
out=$(basename -- "${sweep%.*}").h5
case ${1:--} in -o | --output) out=$2 && shift 2 ;; -*) ;; *) out=$1 && shift ;; esac
capsweep=${CAPSWEEP:-$(command -v capsweep || echo build/capsweep)}

count=$SLURM_ARRAY_TASK_COUNT
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
if [ $((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1)) -ne "$count" ]; then
    echo "The array must be one range without gaps, such as --array=0-15." >&2
    exit 2
fi
folder=$out.shards
finished=$folder/finished-$SLURM_ARRAY_JOB_ID
mkdir -p -- "$finished" || exit 1
[ ! -e "$out" ] || set -- --skip "$out" "$@"

code=75
if [ -z "$warned" ]; then
    "$capsweep" run "$sweep" -o "$folder/$shard-of-$count.h5" --shard "$shard/$count" "$@" >/dev/null &
    child=$!
    [ -z "$warned" ] || kill -USR1 "$child"
    # A signal ends the wait, but not the run.
    while kill -0 "$child" 2>/dev/null; do wait "$child"; done
    wait "$child"
    code=$?
    child=''
fi

case $code,$warned in
0,*) ;;
75,* | 138,yes) # 138: the warning came before the program was ready for it
    if [ "${SLURM_RESTART_COUNT:-0}" -lt "${CAPSWEEP_MAX_RESTARTS:-50}" ]; then
        echo "Work is left: requeueing." >&2
        scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
    else
        echo "Not requeued, after ${SLURM_RESTART_COUNT:-0} restarts: submit the array again." >&2
    fi
    exit 75
    ;;
*) exit "$code" ;;
esac

touch -- "$finished/$shard"
marks=("$finished"/*)
# Of tasks that finish together, only one can make the folder.
if [ "${#marks[@]}" -eq "$count" ] && mkdir -- "$finished/.merging" 2>/dev/null; then
    "$capsweep" merge -o "$out" -- "$folder"/*-of-"$count".h5 || exit
    rm -r -- "$folder"/*-of-"$count".h5 "$finished"
    rmdir -- "$folder" 2>/dev/null
    "$capsweep" summary -- "$out"
fi
