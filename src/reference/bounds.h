/* Bounds in closed form, which meet as the budgets grow. They take over where the solver stops. */
#ifndef CSW_BOUNDS_H
#define CSW_BOUNDS_H

#include "channel/channel.h"

typedef struct {
    double lower, upper; /* 0 and INFINITY where nothing is known */
} csw_bounds;

/* For one user. */
csw_bounds csw_bounds_find(const csw_law *law, const csw_constraint *constraint);

#endif
