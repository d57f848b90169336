/* Sums of an estimator's terms, in double precision, and the estimate and error that they give. */
#ifndef CSW_TALLY_H
#define CSW_TALLY_H

#include "base/stats.h"
#include "estimator/estimator.h"

enum { CSW_MAX_VIEWS = 3 };

/* Starts as all zeros. */
typedef struct {
    double weight, a, b, c;
    int c_sign;
} csw_sums;

void csw_sums_add(csw_sums *sums, const csw_batch *batch, const csw_terms *terms, int c_sign);
double csw_sums_estimate(const csw_sums *sums);
/* To first order, the estimate is the mean of these. So their spread gives its standard error. */
void csw_sums_influence(const csw_sums *sums, int n, const csw_terms *terms, double *influence);
/* The part of that which depends on each sample's own x. */
void csw_sums_rewards(const csw_sums *sums, int n, const csw_terms *terms, double *reward);

/* An evaluation so far. Starts as all zeros, and holds no pointer. */
typedef struct {
    csw_sums sums[CSW_MAX_VIEWS];
    double estimate_nats;
    csw_stats influence, conditional[CSW_MAX_USERS];
    double farthest; /* the largest distance of one influence from the mean */
    struct {
        double count, sum, squares;
    } cell[CSW_MAX_LABELS]; /* of the influence, where the input has cells */
} csw_tally;

/* Quicker than clearing the whole, where there are few cells. */
void csw_tally_clear(csw_tally *tally, int cells);
void csw_tally_add(csw_tally *tally, int n, const double *influence, const int *cell);

/* max over x of [mean influence at x - multiplier . (cost - budget)]. Neighbouring cells are pooled
   until each group has a thirty-second of the samples, or noise would rule the maximum. */
double csw_tally_dual_nats(const csw_tally *tally, const csw_cells *cells);
/* The variance of the estimate where each cell's y was drawn from only rows[cell] measurements. */
double csw_tally_data_variance(const csw_tally *tally, const csw_cells *cells, const int *rows);

#endif
