/* The keys that limit an input, shared by the channels that take them. */
#ifndef CSW_LIMITS_H
#define CSW_LIMITS_H

#include "channel/channel.h"

/* The descriptor of a positive level, such as a peak or a budget. */
#define CSW_LEVEL(key, is_required, text)                                                          \
    (&(const csw_param){                                                                           \
        .name = (key), .min = 1e-12, .max = 1e12, .required = (is_required), .help = (text)})

extern const csw_param csw_param_peak_to_mean;

/* Turns `peak_to_mean` into `peak`. */
csw_status csw_limits_resolve(csw_config *config, csw_error *error);
/* The constraint that the keys `peak`, `power` and `mean` of the channel state. */
csw_constraint csw_limits_read(const csw_config *config, int dim, bool nonnegative);

#endif
