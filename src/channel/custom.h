/* What the channels that run a user's own sampler share: formula and plugin. */
#ifndef CSW_CUSTOM_H
#define CSW_CUSTOM_H

#include "channel/limits.h"

extern const csw_param csw_param_constants, csw_param_nonnegative;

/* The keys that both take after their own. */
#define CSW_CUSTOM_PARAMS                                                                          \
    &csw_param_constants, CSW_LEVEL("peak", false, "largest |X|"),                                 \
        CSW_LEVEL("power", false, "largest E|X|^2"),                                               \
        CSW_LEVEL("mean", false, "largest E X, with nonnegative: true"), &csw_param_nonnegative

/* Refuses constraints that leave the input unbounded. */
csw_status csw_custom_resolve(csw_config *config, csw_error *error);
csw_constraint csw_custom_constraint(const csw_config *config, int dim);

/* The user's name for an entry of a map: "a" for "channel.constants.a". */
const char *csw_custom_name(const csw_setting *setting);

/* Rows from all over the allowed input range. */
typedef struct {
    int n;
    double *x, *y;
    csw_rng rng; /* as it was before y was drawn */
} csw_probe;

/* Draws the rows into the arena, and refuses an output that is not finite, or not whole where the
   sampler says so. The message opens with `subject` and blames `line`. */
csw_status csw_probe_draw(csw_probe *probe, csw_arena *arena, const csw_sampler *sampler,
                          const char *subject, int line, csw_error *error);
/* "0.5" or "(0.5, 2)", for messages. */
const char *csw_vector_text(csw_arena *arena, const double *vector, int dim);

#endif
