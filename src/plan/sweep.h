/* From a sweep file to a validated list of jobs. */
#ifndef CSW_SWEEP_H
#define CSW_SWEEP_H

#include "channel/channel.h"
#include "plan/canonical.h"
#include "plan/plan.h"

/* Fills an empty plan. An error names the file and the line. With `channels_only`, the plan gets
   its points and nothing else. */
csw_status csw_sweep_read(csw_plan *plan, const char *path, bool channels_only, csw_error *error);
/* The same for the text of a file named "sweep" in the working folder. */
csw_status csw_sweep_parse(csw_plan *plan, const char *text, csw_error *error);

/* Resolves configurations one after another, and keeps the channel while it stays the same. Starts
   as all zeros. */
typedef struct {
    csw_config *config;
    csw_channel *channel;
    uint64_t point_id, setup_id;
    csw_buffer text;
    csw_file_hashes files;
    uint64_t source_id; /* the point's id with its file counted by bytes */
    uint64_t table;
    bool guarded; /* against a plugin that crashes */
} csw_resolver;

/* Resolves the text of a point, or with `whole` that of a setup, and checks that it has this id. */
csw_status csw_resolver_load(csw_resolver *resolver, const char *text, bool whole, uint64_t id,
                             csw_error *error);
void csw_resolver_free(csw_resolver *resolver);

/* Empty where the channel defines no SNR. */
const char *csw_snr_definition(csw_arena *arena, const csw_channel_type *type);

#endif
