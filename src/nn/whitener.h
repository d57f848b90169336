/* Standardises samples, and whitens a target's residual after a linear fit on a source. Both come
   from a pilot sample, and withstand heavy tails. */
#ifndef CSW_WHITENER_H
#define CSW_WHITENER_H

#include "base/arena.h"

/* Networks see knee * asinh(v / knee) of a standardised value v: v itself in the bulk, and only its
   logarithm far out. */
#define CSW_KNEE 4.0F

typedef struct {
    double centre, scale;
} csw_scale;

/* The median, and the standard deviation unless outliers rule it. Reads values[i * stride].
   scratch is [n]. */
csw_scale csw_scale_fit(int n, const double *values, int stride, double *scratch);

static inline double csw_scale_apply(csw_scale scale, double value) {
    return (value - scale.centre) / scale.scale;
}

/* residual = whiten target - predict (source, 1) */
typedef struct {
    int sources, targets;
    csw_scale *source, *target;
    double *whiten;  /* [targets][targets], lower triangular */
    double *predict; /* [targets][sources + 1] */
    double *scratch;
} csw_whitener;

/* Until it is fitted, it changes nothing: the residual is the target. */
csw_whitener csw_whitener_create(csw_arena *arena, int sources, int targets, int pilot_rows);
void csw_whitener_fit(csw_whitener *whitener, int n, const double *source, const double *target);

/* The two terms of the residual's coordinate t, for one sample. */
static inline double csw_whitener_target(const csw_whitener *whitener, int t,
                                         const double *target) {
    double sum = 0;
    for (int k = 0; k <= t; k++)
        sum +=
            whitener->whiten[t * whitener->targets + k] * (target[k] - whitener->target[k].centre);
    return sum;
}

static inline double csw_whitener_prediction(const csw_whitener *whitener, int t,
                                             const double *source) {
    const double *row = whitener->predict + t * (whitener->sources + 1);
    double sum = row[whitener->sources];
    for (int s = 0; s < whitener->sources; s++)
        sum += row[s] * (source[s] - whitener->source[s].centre);
    return sum;
}

/* ln of the volume that a unit of the target takes up once whitened. */
double csw_whitener_log_gain(const csw_whitener *whitener);

#endif
