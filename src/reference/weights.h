/* The best probabilities for a finite set of inputs, under the channel's average costs. */
#ifndef CSW_WEIGHTS_H
#define CSW_WEIGHTS_H

#include "reference/newton.h"

typedef struct {
    const csw_model *model;
    csw_atoms atoms; /* within the budgets; no probability is 0 */
    csw_row *rows;
    double *shortfall;           /* [count]: how far each input's gain is below the best */
    double *output, *log_output; /* [outputs] */
    int costs;                   /* those that can bind */
    csw_cost cost[CSW_COSTS];
    double price[CSW_COSTS];  /* nats for a whole budget */
    double unused[CSW_COSTS]; /* as a part of the budget */
    double mi, gap;           /* no law on these inputs carries more than mi + gap */
} csw_weights;

/* Stops at a gap of tolerance * min(mi, 1), or where rounding allows no better. One of the inputs
   must be within all the budgets. NULL where the problem is too large. */
const csw_weights *csw_weights_solve(csw_arena *arena, const csw_model *model, int count,
                                     const double *x, double tolerance);

/* The k-th cost of x, less the budget, as a part of the budget. */
double csw_weights_excess(const csw_weights *weights, int k, double x);
/* The sum of price times excess. */
double csw_weights_charge(const csw_weights *weights, double x);
/* D(W(.|x) || output) - charge(x), whose supremum bounds the capacity. Leaves x's row in `row`. */
double csw_weights_gain(const csw_weights *weights, double x, csw_row *row);

#endif
