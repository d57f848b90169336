#include "nn/net.h"

#include "base/stats.h"

#include <string.h>

csw_net csw_net_create(csw_arena *arena, const csw_kernel *kernel, csw_net_shape shape) {
    csw_net net = {.encoder = csw_encoder_create(arena, shape.dim, shape.knots, shape.pilot_rows)};
    net.mlp = csw_mlp_create(arena, kernel, csw_encoder_features(&net.encoder), shape.hidden,
                             shape.outputs, 0);
    return net;
}

void csw_net_start(csw_net *net, csw_rng *rng, int n, const double *values, int outputs,
                   double output_gain) {
    csw_encoder_fit(&net->encoder, n, values);
    csw_mlp_start(net->mlp, rng, csw_encoder_features(&net->encoder), net->encoder.dim, outputs,
                  output_gain);
}

float *csw_net_tile(csw_net *net, int rows, const double *values) {
    csw_encoder_apply(&net->encoder, net->mlp, rows, values);
    return csw_mlp_forward(net->mlp, rows);
}

void csw_net_forward(csw_net *net, int n, const double *values, float *out) {
    const size_t stride = csw_mlp_stride(net->mlp), dim = net->encoder.dim;
    for (int first = 0; first < n; first += net->mlp->rows) {
        const int rows = csw_min(n - first, net->mlp->rows);
        memcpy(out + first * stride, csw_net_tile(net, rows, values + first * dim),
               sizeof(float) * rows * stride);
    }
}

void csw_net_backward(csw_net *net, int n, const double *values, const float *d_out,
                      csw_target target, double *gradient) {
    const size_t stride = csw_mlp_stride(net->mlp), dim = net->encoder.dim;
    for (int first = 0; first < n; first += net->mlp->rows) {
        const int rows = csw_min(n - first, net->mlp->rows);
        csw_net_tile(net, rows, values + first * dim);
        csw_mlp_backward(net->mlp, rows, d_out + first * stride, target);
        if (target & CSW_INPUTS)
            csw_encoder_pull_back(&net->encoder, net->mlp, rows, values + first * dim,
                                  gradient + first * dim);
    }
}
