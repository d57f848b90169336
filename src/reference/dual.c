#include "reference/dual.h"

#include "base/stats.h"
#include "reference/search.h"
#include "reference/sorted.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 4 }; /* from one input to the next */

/* For a probed law, far_divergence is taken to be this far above the capacity. */
#define ASSUMED_NEED 8.0

typedef struct {
    const csw_weights *weights;
    csw_row row;
} probe;

static double gain_at(void *context, double x) {
    probe *p = context;
    return csw_weights_gain(p->weights, x, &p->row);
}

/* The most that a concave function rises above the middle one of three samples. */
static double headroom(const csw_peak *middle) {
    const double left = middle->x - middle[-1].x, right = middle[1].x - middle->x;
    return fmax((middle->value - middle[-1].value) / left * right,
                (middle->value - middle[1].value) / right * left);
}

/* The optimal input is about half as far from the peak as the nearest input is, or nearer. */
static void add_inputs(csw_dual *dual, const csw_atoms *atoms, double peak) {
    const int next = csw_sorted_rank(atoms->x, atoms->count, peak);
    if (next == 0 || next == atoms->count)
        return;
    const double half = fmin(peak - atoms->x[next - 1], atoms->x[next] - peak) / 2;
    for (int side = -1; side <= 1 && half > 1e-12 * fabs(peak); side++)
        dual->x[dual->count++] = peak + side * half;
}

csw_dual csw_dual_scan(csw_arena *arena, const csw_weights *weights, double allowed) {
    const csw_atoms *atoms = &weights->atoms;
    const int last = (atoms->count - 1) * SAMPLES;
    probe p = {weights, csw_row_create(arena, weights->model)};
    csw_peak *sample = CSW_NEW(arena, csw_peak, last + 1);
    for (int s = 0; s <= last; s++) {
        const double *from = atoms->x + s / SAMPLES;
        sample[s].x = s % SAMPLES ? *from + (from[1] - *from) * (s % SAMPLES) / SAMPLES : *from;
        sample[s].value = gain_at(&p, sample[s].x);
    }

    csw_dual dual = {weights->mi + weights->gap, atoms->count,
                     CSW_NEW(arena, double, atoms->count + 3 * (last + 1))};
    memcpy(dual.x, atoms->x, sizeof(double) * atoms->count);
    const double too_high = dual.upper + allowed, harmless = dual.upper + allowed / 8;
    for (int s = 0; s <= last; s++) {
        const csw_peak *left = &sample[csw_max(s - 1, 0)], *right = &sample[csw_min(s + 1, last)];
        if (sample[s].value < fmax(left->value, right->value))
            continue;
        csw_peak peak = sample[s];
        peak.value += s > 0 && s < last ? headroom(&sample[s]) : INFINITY;
        if (!(peak.value <= harmless)) {
            peak = csw_search_peak(gain_at, &p, left->x, right->x, 24);
            peak = peak.value > sample[s].value ? peak : sample[s];
        }
        dual.upper = isnan(peak.value) ? INFINITY : fmax(dual.upper, peak.value);
        if (peak.value > too_high)
            add_inputs(&dual, atoms, peak.x);
    }
    dual.count = csw_sorted_make(dual.x, dual.count);
    return dual;
}

/* The output law (1 - e) q + e r costs -ln(1 - e) inside the range, and outside it keeps the gain
   below far_divergence - ln e - charge(high), once the charge grows faster than the divergence.
   Where the charge is too low for that, a price can be raised, at the cost of the rise itself. */
double csw_dual_tail(const csw_weights *weights, double upper) {
    const csw_model *model = weights->model;
    if (model->high >= model->channel->sampler.constraint->peak ||
        model->far_divergence == -INFINITY)
        return 0;
    const double need = isnan(model->far_divergence) ? ASSUMED_NEED : model->far_divergence - upper;
    const double charge = csw_weights_charge(weights, model->high);
    double tail = charge >= 1 ? log1p(exp(need - charge)) : INFINITY;
    for (int k = 0; k < weights->costs; k++) {
        const double excess = csw_weights_excess(weights, k, model->high);
        const double raised = fmax(fmax(charge, 1), need + log(excess));
        if (excess > 0)
            tail = fmin(tail, (raised - charge) / excess + log1p(exp(need - raised)));
    }
    return tail;
}
