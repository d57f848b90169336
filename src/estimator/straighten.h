/* At high SNR, a network cannot learn a curved or unevenly noisy channel to within the noise. So
   for a scalar channel whose typical output u(x) is monotone, this measures u and the spread s of
   the output by sampling, and puts t = (u(x) - y) / s(y) in place of x. Elsewhere t is x. */
#ifndef CSW_STRAIGHTEN_H
#define CSW_STRAIGHTEN_H

#include "estimator/estimator.h"

typedef struct csw_straightener csw_straightener;

csw_straightener *csw_straightener_create(const csw_estimator_setup *setup);
/* Over the values of x that a pilot took. Says whether t now differs from x. */
bool csw_straightener_fit(csw_straightener *straightener, csw_rng *rng, int n, const double *x);
bool csw_straightener_active(const csw_straightener *straightener);

/* The next two are for an active one. Each gives ln dt/dx too. */
double csw_straighten(const csw_straightener *straightener, double y, double x, float *log_slope);
/* In place, from t to x. */
void csw_unstraighten(const csw_straightener *straightener, double y, int count, double *values,
                      float *log_slope);

#endif
