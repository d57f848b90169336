#include "channel/limits.h"
#include "channel/linear.h"

static const csw_param dim_param = {.name = "dim",
                                    .kind = CSW_INTEGER,
                                    .min = 1,
                                    .max = CSW_MAX_DIM,
                                    .fallback = "1",
                                    .help = "real dimensions"};

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    (void)error;
    const int dim = csw_config_int(config, "channel.dim");
    csw_linear_attach(channel, (csw_linear){.x_dim = dim, .y_dim = dim, .noise_sd = 1});
    channel->sampler.constraint[0] = csw_limits_read(config, dim, false);
    channel->sampler.constraint[0].budget[CSW_COST_POWER] *= dim;
    channel->power_dims = dim;
    return CSW_OK;
}

const csw_channel_type csw_channel_awgn = {
    .about = {"awgn", "Y = X + Z, Z ~ N(0, I), E|X|^2 / dim <= power",
              CSW_PARAMS(
                  CSW_LEVEL("power", true, "average power in each dimension, or give snr_db"),
                  &dim_param)},
    .levels = {"power"},
    .db_per_decade = 10,
    .create = create,
};
