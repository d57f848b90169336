#include "channel/limits.h"
#include "channel/linear.h"

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    (void)error;
    csw_linear_attach(channel, (csw_linear){.x_dim = 1, .y_dim = 1, .noise_sd = 1});
    channel->sampler.constraint[0] = csw_limits_read(config, 1, true);
    return CSW_OK;
}

const csw_channel_type csw_channel_optical = {
    .about = {"optical", "Y = X + Z, Z ~ N(0, 1), 0 <= X <= peak, E X <= mean",
              CSW_PARAMS(CSW_LEVEL("mean", true, "average intensity, or give snr_db"),
                         CSW_LEVEL("peak", false, "largest intensity"), &csw_param_peak_to_mean)},
    .levels = {"mean"},
    .db_per_decade = 10,
    .resolve = csw_limits_resolve,
    .create = create,
};
