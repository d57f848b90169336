/* Turns samples into a network's input. Each dimension gives its standardised value, and triangular
   bumps between knots at the quantiles of a pilot sample. The bumps are local, so the network
   learns fine detail in few steps; where the values are few, they are a one-hot code. */
#ifndef CSW_ENCODER_H
#define CSW_ENCODER_H

#include "nn/mlp.h"
#include "nn/whitener.h"

typedef struct {
    int dim, most_knots;
    csw_scale *scale; /* [dim] */
    int *first;       /* [dim + 1]: where each dimension's knots start */
    double *knots, *scratch;
} csw_encoder;

/* With up to most_knots in each dimension; fewer than 2 give no bumps. */
csw_encoder csw_encoder_create(csw_arena *arena, int dim, int most_knots, int pilot_rows);
void csw_encoder_fit(csw_encoder *encoder, int n, const double *values);
/* Before a fit, the most that there can be. */
int csw_encoder_features(const csw_encoder *encoder);

/* Fills the network's input from values[rows][dim]. */
void csw_encoder_apply(const csw_encoder *encoder, csw_mlp *mlp, int rows, const double *values);
/* Adds the gradient with respect to the values, after a backward pass to the inputs. */
void csw_encoder_pull_back(const csw_encoder *encoder, const csw_mlp *mlp, int rows,
                           const double *values, double *gradient);

/* Up to `most` rising knots at the quantiles of values[n], which it sorts. They may crowd
   toward both ends, where the edges of an input show. Returns their count. */
int csw_knots_fit(int n, double *values, int most, bool crowd, double *knots);

/* The knot at or below a value, and how far the value lies toward the next. count >= 2. */
typedef struct {
    int knot;
    double part;
} csw_span;

csw_span csw_knots_find(const double *knots, int count, double value);

#endif
