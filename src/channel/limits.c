#include "channel/limits.h"

#include "base/text.h"

#include <math.h>

const csw_param csw_param_peak_to_mean = {
    .name = "peak_to_mean", .min = 1e-6, .max = 1e6, .help = "sets peak to this multiple of mean"};

csw_status csw_limits_resolve(csw_config *config, csw_error *error) {
    const char *key = "channel.peak_to_mean";
    csw_setting *ratio = csw_config_find(config, key);
    if (!ratio)
        return CSW_OK;
    if (csw_config_find(config, "channel.peak"))
        return CSW_REJECT(error, config, key, "give peak or peak_to_mean, not both");
    const csw_setting *mean = csw_config_find(config, "channel.mean");
    if (!mean)
        return CSW_REJECT(error, config, key, "peak_to_mean needs mean or snr_db");
    ratio->key = "channel.peak";
    ratio->numbers[0] = csw_number_round(ratio->numbers[0] * mean->numbers[0], 14);
    ratio->items[0] =
        csw_arena_printf(config->arena, "%s", csw_number_format(ratio->numbers[0]).text);
    return CSW_OK;
}

csw_constraint csw_limits_read(const csw_config *config, int dim, bool nonnegative) {
    /* fmin passes over the NaN of an absent key. */
    return (csw_constraint){
        .dim = dim,
        .nonnegative = nonnegative,
        .peak = fmin(csw_config_real(config, "channel.peak"), INFINITY),
        .budget = {[CSW_COST_MEAN] = fmin(csw_config_real(config, "channel.mean"), INFINITY),
                   [CSW_COST_POWER] = fmin(csw_config_real(config, "channel.power"), INFINITY)}};
}
