/* A Gaussian model of y for each atom, from running moments, times a learned strength. As a start
   for a classifier's logits it gives them the right sharpness at any SNR, which a network would
   take far longer to reach. Where the noise is far from Gaussian, the strength fades. */
#ifndef CSW_BELLS_H
#define CSW_BELLS_H

#include "estimator/estimator.h"

typedef struct {
    double log_strength, momentum, square, steps;
} csw_bells_state;

typedef struct {
    const csw_kernel *kernel;
    const csw_input *input;
    csw_whitener whitener;
    bool whole;
    csw_bells_state *state;
    double *sums;    /* [atoms][1 + 2 y_dim]: count, then the residual's first two moments */
    double *batch;   /* the same, since the last step */
    double gradient; /* in log_strength, since the last step */
    float *table, *v;
    float low[CSW_MAX_DIM + 1], high[CSW_MAX_DIM + 1]; /* v is held within these */
} csw_bells;

csw_bells csw_bells_create(const csw_estimator_setup *setup, int tile_rows);
void csw_bells_start(csw_bells *bells, const csw_batch *pilot);
/* Begins a pass, with the atoms where they now are. */
void csw_bells_place(csw_bells *bells, int stride);
/* Fills logits[rows][stride]. */
void csw_bells_forward(csw_bells *bells, int rows, int stride, const double *y, float *logits);
/* Notes a batch's moments for the next step. */
void csw_bells_observe(csw_bells *bells, const csw_batch *batch);
void csw_bells_ascend(csw_bells *bells, double cooling);

#endif
