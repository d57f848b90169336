/* Starts MPI the way a task farm needs it. */
#ifndef CSW_LAUNCH_H
#define CSW_LAUNCH_H

#include "base/error.h"

#include <stdbool.h>

/* Refuses to be one of several tasks that MPI has not joined, unless they are meant to be
   `separate`. After a failure, MPI is not running. */
csw_status csw_launch(bool separate, int *rank, int *ranks, csw_error *error);

#endif
