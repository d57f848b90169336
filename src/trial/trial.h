/* One job: train, freeze, evaluate, score. Its result is a pure function of the configuration, the
   key and the kernel back end, however it is sliced, saved and restored. */
#ifndef CSW_TRIAL_H
#define CSW_TRIAL_H

#include "kernel/kernel.h"
#include "trial/result.h"
#include "trial/spec.h"

typedef struct csw_trial csw_trial;

/* The key is the job's id, and seeds every random stream. The configuration is resolved, and it and
   the channel outlive the trial. */
csw_trial *csw_trial_create(const csw_config *config, const csw_channel *channel, uint64_t key,
                            const csw_kernel *kernel);
void csw_trial_free(csw_trial *trial);

/* Does one training step or one block of the evaluation. Returns the result, which the trial owns,
   once it is done or has diverged, and NULL before. */
const csw_result *csw_trial_advance(csw_trial *trial);

/* The whole state between two steps. It restores into a trial that the same build created from the
   same arguments. */
size_t csw_trial_state_size(const csw_trial *trial);
void csw_trial_save(const csw_trial *trial, void *bytes);
void csw_trial_restore(csw_trial *trial, const void *bytes);

#endif
