#include "channel/limits.h"
#include "channel/linear.h"

#include <math.h>

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    (void)error;
    csw_linear_attach(channel, (csw_linear){.x_dim = 2, .y_dim = 2, .noise_sd = M_SQRT1_2});
    channel->sampler.constraint[0] = csw_limits_read(config, 2, false);
    return CSW_OK;
}

const csw_channel_type csw_channel_complex_peak_awgn = {
    .about = {"complex_peak_awgn", "Y = X + Z, Z ~ CN(0, 1), |X| <= peak, E|X|^2 <= power",
              CSW_PARAMS(CSW_LEVEL("peak", true, "largest modulus, or give snr_db"),
                         CSW_LEVEL("power", false, "average power"))},
    .levels = {"peak"},
    .db_per_decade = 20,
    .create = create,
};
