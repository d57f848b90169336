/* The probabilities of atoms or bins, learned by a sampled Blahut-Arimoto step:
   p <- p exp(rate (reward - multiplier . cost)), then the least tilt that meets the budgets. */
#ifndef CSW_CELLS_H
#define CSW_CELLS_H

#include "base/stats.h"
#include "input/input.h"

typedef struct {
    int count;
    double multiplier[CSW_COSTS]; /* nats for each unit of cost */
    double variance, updates;     /* of the advantage, as a running mean */
} csw_cells_state;

struct csw_cells {
    const csw_constraint *constraint;
    int most;
    /* A step of ln p is free at knots, and linear between them. Cell k lies part[k] of the way from
       knot[k] to the next. At first, each cell is a knot. */
    int *knot;
    double *part;
    double explore; /* the share of an exploring draw that is uniform over the cells */
    csw_cells_state *state;
    double *probability, *cost[CSW_COSTS];
    double *sampling, *cumulative[2]; /* the exploring law, and running sums without and with it */
    double *momentum;
    double *advantage; /* [rows]: each sample's reward, less its costs and the mean */
    double *work;
    /* Optional: pulls the cells toward the origin by `amount` nats for each unit of one cost, from
       where they were at the last call that set `keep`, and updates `cost`. */
    void (*shrink)(void *owner, csw_cost cost, double amount, bool keep);
    void *owner;
};

csw_cells *csw_cells_create(const csw_input_setup *setup, int most, double explore);
/* Fills the input's cell and weight. */
void csw_cells_draw(csw_input *input, csw_rng *rng, int n, bool explore);

/* Steps the probabilities, leaving the budgets to csw_cells_project. Returns the rate that it used:
   `rate`, cooled, and scaled to the spread of the rewards. */
double csw_cells_learn(csw_input *input, const csw_feedback *feedback, double rate);
/* Normalises, and meets every budget. `rate` is that of the step before, or 0. */
void csw_cells_project(csw_cells *cells, double rate);

/* The objective is nearly flat along most directions. Averaged gradients allow a rate that makes
   headway there, and that would overshoot along the others. */
static inline double csw_momentum_step(double *momentum, double gradient, double rate,
                                       double most) {
    *momentum += 0.2 * (gradient - *momentum);
    return csw_clamp(rate * *momentum, -most, most);
}

/* multiplier . cost of a point */
double csw_cells_charge(const csw_cells *cells, const double *x);
/* multiplier . (cost - budget) of one cell */
double csw_cells_surcharge(const csw_cells *cells, int cell);

#endif
