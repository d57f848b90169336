/* The dual bound: for any output law and any prices, C <= sup_x gain(x). */
#ifndef CSW_DUAL_H
#define CSW_DUAL_H

#include "reference/weights.h"

typedef struct {
    double upper; /* over the model's whole range */
    /* The inputs, and more of them round each peak of the gain that is too high. */
    int count;
    double *x;
} csw_dual;

/* The inputs must rise from one end of the range to the other, at most one scale apart. A peak is
   too high if it is more than `allowed` above every input's gain. */
csw_dual csw_dual_scan(csw_arena *arena, const csw_weights *weights, double allowed);

/* What a bound over the model's range must grow by to hold for all inputs. May be INFINITY. */
double csw_dual_tail(const csw_weights *weights, double upper);

#endif
