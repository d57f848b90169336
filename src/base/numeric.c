#include "base/numeric.h"

#include "base/stats.h"

#include <math.h>
#include <string.h>

bool csw_cholesky(int n, double *a) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = a[i * n + j];
            for (int k = 0; k < j; k++)
                sum -= a[i * n + k] * a[j * n + k];
            if (i == j && !(sum > 0))
                return false;
            a[i * n + j] = i == j ? sqrt(sum) : sum / a[j * n + j];
        }
    }
    return true;
}

void csw_solve_lower(int n, const double *lower, double *v) {
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++)
            v[i] -= lower[i * n + k] * v[k];
        v[i] /= lower[i * n + i];
    }
}

void csw_solve_upper(int n, const double *lower, double *v) {
    for (int i = n - 1; i >= 0; i--) {
        for (int k = i + 1; k < n; k++)
            v[i] -= lower[k * n + i] * v[k];
        v[i] /= lower[i * n + i];
    }
}

double csw_interpolate(const double *from, const double *to, int count, double value) {
    const int at = csw_locate(from, count - 1, value);
    const double width = from[at + 1] - from[at];
    const double part = width > 0 ? csw_clamp((value - from[at]) / width, 0, 1) : 0;
    return (1 - part) * to[at] + part * to[at + 1];
}

double csw_first_feasible(double (*excess)(void *context, double at), void *context, double floor,
                          double guess, double step, double tolerance) {
    enum { MOST_TRIES = 80 };
    double low = guess, high = guess, above = excess(context, guess), below = above;
    for (int i = 0; i < MOST_TRIES && below > 0; i++, step *= 4) {
        low = high, above = below;
        below = excess(context, high += step);
    }
    for (int i = 0; i < MOST_TRIES && above <= 0; i++, step *= 4) {
        if (low <= floor || above >= -tolerance)
            return low;
        high = low, below = above;
        above = excess(context, low = fmax(floor, low - step));
    }
    /* Regula falsi, halving the value at an end that stays, so that both ends close in. */
    for (int i = 0, moved = 0; i < MOST_TRIES && above > 0 && below < 0; i++) {
        const double middle =
            low + (high - low) * csw_clamp(above / (above - below), 1e-9, 1 - 1e-9);
        const double value = excess(context, middle);
        if (value > 0) {
            low = middle, above = value;
            below /= moved < 0 ? 2 : 1;
            moved = -1;
        } else {
            high = middle, below = value;
            above /= moved > 0 ? 2 : 1;
            moved = 1;
            if (value >= -tolerance)
                break;
        }
    }
    return high;
}

/* A radix sort on the keys' bits: several times quicker than a comparison sort at these sizes. */
void csw_order(int n, const float *keys, int *order, unsigned *scratch) {
    unsigned *bits = scratch, *from = scratch + n, *to = scratch + 2 * n;
    int starts[4][257] = {{0}};
    memcpy(bits, keys, sizeof *bits * n);
    for (int i = 0; i < n; i++) {
        bits[i] ^= bits[i] >> 31 ? ~0U : 1U << 31;
        from[i] = i;
        for (int digit = 0; digit < 4; digit++)
            starts[digit][(bits[i] >> 8 * digit & 255) + 1]++;
    }
    for (int digit = 0; digit < 4; digit++) {
        for (int value = 0; value < 256; value++)
            starts[digit][value + 1] += starts[digit][value];
        for (int i = 0; i < n; i++)
            to[starts[digit][bits[from[i]] >> 8 * digit & 255]++] = from[i];
        unsigned *sorted = to;
        to = from, from = sorted;
    }
    memcpy(order, from, sizeof *order * n);
}
