/* Checks that the functions of a plugin agree with each other. */
#ifndef CSW_AUDIT_H
#define CSW_AUDIT_H

#include "channel/channel.h"

/* Probes the sampler, replays it, and compares the gradient and the density with it. A message
   opens with `subject` and blames no line. */
csw_status csw_channel_audit(const csw_channel *channel, csw_arena *scratch, const char *subject,
                             csw_error *error);

#endif
