/* Y = H X + Z with white Gaussian Z: the sampler behind most built-in channels. */
#ifndef CSW_LINEAR_H
#define CSW_LINEAR_H

#include "channel/channel.h"

typedef struct {
    int x_dim, y_dim;
    const double *matrix; /* [y_dim][x_dim]; NULL for the identity */
    double noise_sd;      /* in each dimension */
} csw_linear;

/* Gives the channel this sampler, gradient and law. Copies the matrix. */
void csw_linear_attach(csw_channel *channel, csw_linear linear);

#endif
