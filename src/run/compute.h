/* Does one task. Uses neither MPI nor HDF5. */
#ifndef CSW_COMPUTE_H
#define CSW_COMPUTE_H

#include "kernel/kernel.h"
#include "plan/sweep.h"
#include "run/task.h"

#include <limits.h>
#include <stdatomic.h>

/* The memory that a rank shares with the process that computes for it. */
typedef struct {
    /* From the rank: */
    char output[PATH_MAX];
    const csw_kernel *kernel;
    double checkpoint_seconds;
    atomic_bool stop;
    csw_task task;
    /* To the rank: */
    csw_task_end end;
    csw_error error; /* as in a report */
    double seconds;
    bool checkpointed;
    csw_result result;
    csw_reference reference;
} csw_desk;

void csw_compute(csw_desk *desk, csw_resolver *resolver);

#endif
