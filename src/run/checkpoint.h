/* A running job's state, in the folder "<output>.checkpoints" under the job's id. */
#ifndef CSW_CHECKPOINT_H
#define CSW_CHECKPOINT_H

#include "trial/trial.h"

typedef struct {
    const char *output;
    uint64_t id;
    const csw_kernel *kernel;
} csw_checkpoint;

/* Replaces the last one only when it is whole. `seconds` is the job's time so far. */
csw_status csw_checkpoint_save(const csw_checkpoint *checkpoint, const csw_trial *trial,
                               double seconds, csw_error *error);
/* Gives that time back, or 0. One that is damaged, or from another build or kernel, is passed over.
 */
double csw_checkpoint_restore(const csw_checkpoint *checkpoint, csw_trial *trial);

void csw_checkpoint_remove(const char *output, uint64_t id);
void csw_checkpoint_remove_all(const char *output);

#endif
