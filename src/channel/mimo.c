#include "channel/limits.h"
#include "channel/linear.h"

static const csw_param matrix_param = {.name = "matrix",
                                       .shape = CSW_MATRIX,
                                       .min = -1e6,
                                       .max = 1e6,
                                       .max_items = CSW_MAX_DIM * CSW_MAX_DIM,
                                       .required = true,
                                       .help = "real gains, one row an output"};

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    const csw_setting *matrix = csw_config_find(config, "channel.matrix");
    const int x_dim = matrix->columns ? matrix->columns : matrix->count,
              y_dim = matrix->count / x_dim;
    if (x_dim > CSW_MAX_DIM || y_dim > CSW_MAX_DIM)
        return CSW_REJECT(error, config, matrix->key,
                          "the matrix is %d by %d, but may be at most %d by %d", y_dim, x_dim,
                          CSW_MAX_DIM, CSW_MAX_DIM);
    csw_linear_attach(channel, (csw_linear){x_dim, y_dim, matrix->numbers, .noise_sd = 1});
    channel->sampler.constraint[0] = csw_limits_read(config, x_dim, false);
    return CSW_OK;
}

const csw_channel_type csw_channel_mimo = {
    .about = {"mimo", "Y = matrix X + Z, Z ~ N(0, I), E|X|^2 <= power",
              CSW_PARAMS(&matrix_param,
                         CSW_LEVEL("power", true, "total average power, or give snr_db"))},
    .levels = {"power"},
    .db_per_decade = 10,
    .create = create,
};
