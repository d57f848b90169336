/* An MLP on encoded samples. */
#ifndef CSW_NET_H
#define CSW_NET_H

#include "nn/encoder.h"

typedef struct {
    csw_encoder encoder;
    csw_mlp *mlp;
} csw_net;

typedef struct {
    int dim;
    int knots; /* in each dimension */
    csw_hidden hidden;
    int outputs; /* the most */
    int pilot_rows;
} csw_net_shape;

csw_net csw_net_create(csw_arena *arena, const csw_kernel *kernel, csw_net_shape shape);
/* Fits the encoder to pilot values, and starts the weights afresh. */
void csw_net_start(csw_net *net, csw_rng *rng, int n, const double *values, int outputs,
                   double output_gain);

/* Up to mlp->rows rows; returns [rows][stride]. csw_mlp_backward may follow. */
float *csw_net_tile(csw_net *net, int rows, const double *values);

/* Any number of rows, with out and d_out as [n][stride]. The backward pass repeats the forward one
   a tile at a time, and adds to `gradient`, [n][dim], if the target includes the inputs. */
void csw_net_forward(csw_net *net, int n, const double *values, float *out);
void csw_net_backward(csw_net *net, int n, const double *values, const float *d_out,
                      csw_target target, double *gradient);

#endif
