/* Lifts a scalar law to vectors: x = radius * shape * u, with u uniform on the sphere. The shape
   keeps E|x|^2 = E radius^2. It is learned where power is the only limit, and is otherwise the
   identity. A scalar input passes through unchanged. */
#ifndef CSW_SHELL_H
#define CSW_SHELL_H

#include "input/input.h"

typedef struct {
    const csw_constraint *constraint;
    bool learns;
    double *shape;     /* [dim][dim], lower triangular */
    double *direction; /* [rows][dim]: u of the last draw */
    double *work;
} csw_shell;

csw_shell csw_shell_create(const csw_input_setup *setup);

/* Row i of a draw. */
void csw_shell_lift(const csw_shell *shell, csw_rng *rng, int i, double radius, double *x);
/* The derivative in the radius of row i, from that in x. */
double csw_shell_slope(const csw_shell *shell, int i, const double *slope);
/* The radius of a point; -1 for a vector off the support. */
double csw_shell_radius(const csw_shell *shell, const double *x);
/* ln p(x) = ln p(radius) - (dim - 1) ln radius - this. */
double csw_shell_log_area(const csw_shell *shell);

/* A natural-gradient step toward the directions whose samples had an advantage. */
void csw_shell_learn(csw_shell *shell, const csw_feedback *feedback, const double *advantage,
                     double rate);

/* What a law of the radius, in pieces, makes of the input. */
csw_distribution csw_shell_law(const csw_shell *shell, csw_distribution radius);
csw_extent csw_shell_extent(const csw_shell *shell, csw_distribution radius);

#endif
