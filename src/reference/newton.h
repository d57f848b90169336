/* The linear system of a Newton step on the mutual information:

       (R diag(1 / q) R^T + diag(diagonal)) step + B^T change = force
                                B step - diag(softness) change = target

   R has one csw_row a variable, and B one row a constraint. The first matrix is stored as a band,
   which is narrow when neighbouring rows reach neighbouring outputs. */
#ifndef CSW_NEWTON_H
#define CSW_NEWTON_H

#include "reference/model.h"

enum { CSW_MOST_BORDERS = 1 + CSW_COSTS };

typedef struct {
    double *diagonal, *force, *border[CSW_MOST_BORDERS]; /* [count], for the caller to fill */
    double softness[CSW_MOST_BORDERS], target[CSW_MOST_BORDERS];
    const double *step; /* [count] */
    double change[CSW_MOST_BORDERS];

    const csw_row *rows;
    int count, outputs, borders, band, block;
    int *first, *end; /* of the rows that reach each block of outputs */
    double *matrix, *panel, *sides;
} csw_newton;

/* NULL where a step would take too long. */
csw_newton *csw_newton_create(csw_arena *arena, const csw_row *rows, int count, int outputs,
                              int borders);
/* Sets step and change for the output law q, and says whether it could. */
bool csw_newton_solve(csw_newton *system, const double *output);

#endif
