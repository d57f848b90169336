#include "channel/limits.h"

#include <math.h>

/* An input with no peak reaches some tens of times its mean, and draws are exact up to 1e9. */
#define MOST_COUNTS 1e7

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    const double *dark = self;
    for (int i = 0; i < n; i++)
        y[i] = csw_rng_poisson(rng, x[i] + *dark);
}

static double log_density(const void *self, const double *x, const double *y) {
    return csw_poisson_log_mass(*y, *x + *(const double *)self);
}

static csw_status resolve(csw_config *config, csw_error *error) {
    CSW_TRY(csw_limits_resolve(config, error));
    const csw_constraint constraint = csw_limits_read(config, 1, true);
    const double level = csw_constraint_scale(&constraint);
    if (isinf(level))
        return CSW_REJECT(error, config, "channel.name", "poisson needs mean, peak or snr_db");
    if (level > MOST_COUNTS)
        return CSW_REJECT(error, config, level == constraint.peak ? "channel.peak" : "channel.mean",
                          "poisson needs a mean or a peak of at most %g", MOST_COUNTS);
    return CSW_OK;
}

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    (void)error;
    double *dark = CSW_NEW(channel->arena, double, 1);
    *dark = csw_config_real(config, "channel.dark");
    channel->sampler.self = dark;
    channel->sampler.y_whole = true;
    channel->sampler.constraint[0] = csw_limits_read(config, 1, true);
    channel->sampler.sample = sample;
    channel->law = (csw_law){.log_density = log_density, .family = CSW_LAW_POISSON, .dark = *dark};
    return CSW_OK;
}

static const csw_param dark_param = {
    .name = "dark", .max = MOST_COUNTS, .fallback = "0", .unit = "counts", .help = "dark current"};

const csw_channel_type csw_channel_poisson = {
    .about = {"poisson", "Y ~ Poisson(X + dark), 0 <= X <= peak, E X <= mean",
              CSW_PARAMS(CSW_LEVEL("mean", false, "average intensity, or give snr_db"),
                         CSW_LEVEL("peak", false, "largest intensity"), &csw_param_peak_to_mean,
                         &dark_param)},
    .levels = {"mean"},
    .db_per_decade = 10,
    .resolve = resolve,
    .create = create,
};
