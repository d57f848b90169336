/* Y = H X + Z with white Gaussian Z: the sampler behind most built-in channels. */
#ifndef CSW_LINEAR_H
#define CSW_LINEAR_H

#include "channel/channel.h"

/* Gives the channel this sampler, gradient and law. Copies the matrix. */
void csw_linear_attach(csw_channel *channel, csw_linear linear);

#endif
