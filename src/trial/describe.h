/* The frozen inputs, as a result shows them: moments, histograms and mass points. */
#ifndef CSW_DESCRIBE_H
#define CSW_DESCRIBE_H

#include "trial/learner.h"
#include "trial/result.h"

/* A law that is neither atoms nor pieces has its histograms from this many draws. Each user
   may have most_points mass points. */
void csw_describe(const csw_learner *learner, csw_rng rng, int draws, int most_points,
                  csw_result *result);

#endif
