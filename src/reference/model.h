/* A channel with one real input (or a radius, or a label), as a matrix row for any x: the output is
   replaced by the nodes of a quadrature rule. For an output law q on those nodes,

       D(W(.|x) || q) = own - sum_j mass_j ln q_j. */
#ifndef CSW_MODEL_H
#define CSW_MODEL_H

#include "channel/channel.h"
#include "input/distribution.h"

#define CSW_MODEL_REACH 8.0 /* standard deviations, beyond which a Gaussian has mass 1e-15 */

typedef struct {
    int first, count; /* the outputs that have mass */
    double *mass;     /* [count] */
    double own;
} csw_row;

typedef struct csw_model csw_model;
struct csw_model {
    const csw_channel *channel;
    double low, high; /* the inputs that it covers */
    int outputs;
    double error; /* in nats, of a divergence; 0 where the rule is exact to about 1e-9 */
    /* For |x| >= high, and an output law r that does not depend on x, D(W(.|x) || r) is at most
       far_divergence + cost(x) / cost(high) - 1. NaN where no such r is known, and -INFINITY where
       those inputs differ from the ends of the range only in cost. */
    double far_divergence;
    /* row->mass has room for `outputs` values. */
    void (*row)(const csw_model *model, double x, csw_row *row);
    /* The change of x that moves the output by about one standard deviation. */
    double (*scale)(const csw_model *model, double x);
    /* For those two functions. */
    double start;
    const double *node, *log_weight;
    const void *self;
};

/* NULL where the law is unknown or has no such form, or needs more outputs than allowed. */
const csw_model *csw_model_create(csw_arena *arena, const csw_channel *channel, double low,
                                  double high, int most_outputs);
/* Fills in a model from the sampler and the log density alone, and says whether it could. */
bool csw_model_probe(csw_arena *arena, csw_model *model, int most_outputs);

double csw_model_cost(const csw_model *model, csw_cost cost, double x);

csw_row csw_row_create(csw_arena *arena, const csw_model *model);
/* For a `row` function: starts a row on the nodes in [low, high), and sets its j-th mass. */
void csw_row_open_between(const csw_model *model, csw_row *row, double low, double high);
void csw_row_set(csw_row *row, int j, double log_mass);
double csw_row_divergence(const csw_row *row, const double *log_output);

/* Inputs of a model. */
typedef struct {
    int count;
    double *x, *probability;
} csw_atoms;

csw_atoms csw_atoms_create(csw_arena *arena, int count);

/* Adds the atoms' output law to output[outputs], and returns their mutual information. */
double csw_model_mi(const csw_model *model, csw_atoms atoms, double *output);

/* Whether an input of this dimension can be integrated. If so, `exact` is the input with
   probabilities that sum to 1, which those computed in single precision do only roughly. */
bool csw_distribution_normalize(csw_arena *arena, const csw_distribution *input, int dim,
                                csw_distribution *exact);

/* A model that covers the input, and a quadrature rule for the input. NULL if there is none. */
const csw_model *csw_model_discretize(csw_arena *arena, const csw_channel *channel,
                                      const csw_distribution *input, csw_atoms *atoms);

#endif
