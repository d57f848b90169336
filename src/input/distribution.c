#include "input/distribution.h"

#include <math.h>

csw_moments csw_distribution_moments(const csw_distribution *distribution) {
    const int dim = distribution->dim;
    csw_moments moments = {0};
    for (int k = 0; k < distribution->count; k++) {
        const double *low = distribution->low + k * dim, *high = distribution->high + k * dim;
        const double probability = distribution->probability[k];
        double power = 0;
        for (int d = 0; d < dim; d++)
            power += low[d] == high[d] ? low[d] * low[d] : csw_piece_power(low[d], high[d]);
        moments.mean += probability * (dim == 1 ? (*low + *high) / 2 : sqrt(power));
        moments.power += probability * power;
        if (probability > 0)
            moments.peak =
                fmax(moments.peak, dim == 1 ? fmax(fabs(*low), fabs(*high)) : sqrt(power));
    }
    return moments;
}
