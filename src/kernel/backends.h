/* The back ends, for the table that lists them. */
#ifndef CSW_BACKENDS_H
#define CSW_BACKENDS_H

#include "kernel/kernel.h"

extern const csw_kernel csw_kernel_avx512, csw_kernel_avx2, csw_kernel_baseline;
extern csw_kernel csw_kernel_openblas; /* completed before main starts */

#endif
