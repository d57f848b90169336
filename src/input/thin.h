/* Noise pins down the output law of a capacity search, but not its input: many inputs give nearly
   the same output. Thinning finds one of them with few atoms. */
#ifndef CSW_THIN_H
#define CSW_THIN_H

#include "input/input.h"

/* For one user, a scalar input and a scalar output. Replaces the atoms by fewer, in rising order,
   whose output law diverges from theirs by no more than the tolerance. Returns their count. */
int csw_thin(const csw_sampler *sampler, const csw_input *input, double tolerance_nats, int count,
             double *position, double *probability);

#endif
