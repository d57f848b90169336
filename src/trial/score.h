/* What the channel's law and the theory of the estimators add to a finished evaluation. */
#ifndef CSW_SCORE_H
#define CSW_SCORE_H

#include "trial/learner.h"
#include "trial/result.h"

/* The channel's law for `critic: exact`. The oracle works once the input is attached. */
typedef struct csw_truth csw_truth;
csw_truth *csw_truth_create(csw_arena *arena, const csw_channel *channel);
const csw_oracle *csw_truth_oracle(const csw_truth *truth);
void csw_truth_attach(csw_truth *truth, csw_arena *arena, const csw_input *input);

/* Adds the input's exact MI, the bound, the theory's values and the flags that follow from the
   result's estimate and batch figures. */
void csw_score_result(const csw_config *config, const csw_channel *channel,
                      const csw_learner *learner, csw_result *result);

#endif
