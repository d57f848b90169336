#include "channel/limits.h"

#include <math.h>

/* Given x, H x + Z is a complex Gaussian of this variance. */
static double output_variance(const double *x) {
    return 1 + x[0] * x[0] + x[1] * x[1];
}

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    (void)self;
    for (int i = 0; i < n; i++, x += 2)
        for (int d = 0; d < 2; d++)
            *y++ = sqrt(output_variance(x) / 2) * csw_rng_normal(rng);
}

static double log_density(const void *self, const double *x, const double *y) {
    (void)self;
    const double variance = output_variance(x);
    return -(y[0] * y[0] + y[1] * y[1]) / variance - log(M_PI * variance);
}

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    (void)error;
    channel->sampler.x_dim = channel->sampler.y_dim = 2;
    channel->sampler.constraint[0] = csw_limits_read(config, 2, false);
    channel->sampler.sample = sample;
    channel->law = (csw_law){.log_density = log_density, .family = CSW_LAW_FADING};
    return CSW_OK;
}

const csw_channel_type csw_channel_rayleigh = {
    .about = {"rayleigh",
              "Y = H X + Z, H and Z ~ CN(0, 1), H unknown at both ends, E|X|^2 <= power",
              CSW_PARAMS(CSW_LEVEL("power", true, "average power, or give snr_db"))},
    .levels = {"power"},
    .db_per_decade = 10,
    .create = create,
};
