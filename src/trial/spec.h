/* A resolved configuration: a job without its seed. */
#ifndef CSW_SPEC_H
#define CSW_SPEC_H

#include "channel/channel.h"

/* The descriptors of the "train" and "eval" sections. */
extern const csw_component csw_train_section, csw_eval_section;

typedef struct {
    const csw_config *config;
    int x_dim;           /* histograms in a result */
    int max_points;      /* mass points in a result */
    bool grows;          /* a result has growth estimates */
    double ceiling_nats; /* INFINITY for none */
    double seconds;      /* a rough cost on one core, to order jobs and to plan */
} csw_spec;

/* Resolves "input", "estimator", "train" and "eval", adding every default. The configuration has
   passed csw_channel_resolve, and the channel was made from it. */
csw_status csw_spec_resolve(csw_spec *spec, csw_config *config, const csw_channel *channel,
                            csw_error *error);

#endif
