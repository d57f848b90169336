#ifndef CSW_CLI_SUMMARY_H
#define CSW_CLI_SUMMARY_H

#include "cli/command.h"

/* What `capsweep summary` prints. */
csw_status csw_summary_print(csw_results *results, const csw_arguments *arguments,
                             csw_error *error);

#endif
