/* A channel with one real input (or a radius, or a label), as a matrix row for any x: the output is
   replaced by the nodes of a quadrature rule. For an output law q on those nodes,

       D(W(.|x) || q) = own - sum_j mass_j ln q_j. */
#ifndef CSW_MODEL_H
#define CSW_MODEL_H

#include "channel/channel.h"
#include "input/distribution.h"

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

csw_row csw_row_create(csw_arena *arena, const csw_model *model);
double csw_row_divergence(const csw_row *row, const double *log_output);

/* Inputs of a model. */
typedef struct {
    int count;
    double *x, *probability;
} csw_atoms;

/* Adds the atoms' output law to output[outputs], and returns their mutual information. */
double csw_model_mi(const csw_model *model, csw_atoms atoms, double *output);

/* A model that covers the input, and a quadrature rule for the input. NULL if there is none. */
const csw_model *csw_model_discretize(csw_arena *arena, const csw_channel *channel,
                                      const csw_distribution *input, csw_atoms *atoms);

#endif
