#include "channel/law.h"

#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

static double log_twice_tail(double z) {
    return isinf(z) ? -INFINITY : gsl_sf_log_erfc(z * M_SQRT1_2);
}

double csw_normal_log_mass(double low, double high) {
    const double near = high < 0 ? -high : low, far = high < 0 ? -low : high;
    if (near < 1)
        return log((erf(far * M_SQRT1_2) - erf(near * M_SQRT1_2)) / 2);
    const double tail = log_twice_tail(near);
    return tail - M_LN2 + log(-expm1(log_twice_tail(far) - tail));
}

double csw_poisson_log_mass(double count, double rate) {
    if (count <= 0)
        return count == 0 ? -rate : -INFINITY;
    /* Stirling's form: count ln(rate) and ln(count!) would cancel to a few digits. */
    return (count - rate) - count * log1p((count - rate) / rate) -
           log(sqrt(2 * M_PI * count) * gsl_sf_gammastar(count));
}
