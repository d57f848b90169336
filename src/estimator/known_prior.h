/* The two forms of the known-prior bound. */
#ifndef CSW_KNOWN_PRIOR_H
#define CSW_KNOWN_PRIOR_H

#include "estimator/estimator.h"

/* For an input on atoms. */
csw_estimator *csw_classifier_create(const csw_estimator_setup *setup);
/* For an input with a density, with this many negatives in training and in an evaluation. */
csw_estimator *csw_proposal_create(const csw_estimator_setup *setup, int negatives,
                                   int final_negatives);

#endif
