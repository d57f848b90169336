#ifndef CSW_LIBRARIES_H
#define CSW_LIBRARIES_H

#include <cblas.h>
#include <gsl/gsl_errno.h>

/* GSL would abort on an underflow, and OpenBLAS would round differently on more threads. */
static inline void csw_libraries_prepare(void) {
    gsl_set_error_handler_off();
    openblas_set_num_threads(1);
}

#endif
