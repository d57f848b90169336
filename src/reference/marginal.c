/* The output law as a sum over the input's atoms, tabulated against y or |y|. */
#include "reference/marginal.h"

#include "reference/libraries.h"
#include "reference/model.h"
#include "reference/sorted.h"

enum { WHOLE_VALUES = 4096 };

static double atom_term(const csw_marginal *m, int k, double y) {
    const double x[2] = {m->point[k], 0}, point[2] = {y, 0};
    return m->channel->law.log_density(m->channel->sampler.self, x, point);
}

static double sum_atoms(double y, void *context) {
    const csw_marginal *m = context;
    csw_log_sum sum = CSW_EMPTY_SUM;
    for (int k = 0; k < m->count; k++)
        csw_log_sum_add(&sum, m->log_weight[k] + atom_term(m, k, y));
    return csw_log_sum_total(sum);
}

/* A count's probability falls both ways from the rate that equals it. The atoms rise. */
static double sum_nearby_rates(double y, void *context) {
    const csw_marginal *m = context;
    const int middle = csw_sorted_rank(m->point, m->count, y - m->channel->law.dark);
    csw_log_sum sum = CSW_EMPTY_SUM;
    for (int way = -1; way <= 1; way += 2) {
        for (int k = middle - (way < 0); k >= 0 && k < m->count; k += way) {
            const double term = atom_term(m, k, y);
            if (term < sum.top - CSW_NEGLIGIBLE_NATS)
                break;
            csw_log_sum_add(&sum, m->log_weight[k] + term);
        }
    }
    return csw_log_sum_total(sum);
}

static double radial_output(const csw_marginal *m, const double *y) {
    return csw_table_value(m->table[0], sqrt(y[0] * y[0] + y[1] * y[1]));
}

static void make_radial(csw_arena *arena, csw_marginal *m, double largest) {
    const int count = 6 + (int)log2(1 + largest);
    double *edges = CSW_NEW(arena, double, count);
    for (int e = 1; e < count; e++)
        edges[e] = ldexp(0.25, e);
    m->table[0] = csw_table_create(arena, (gsl_function){sum_atoms, m}, edges, count);
    m->log_density = radial_output;
}

static double tabulated_output(const csw_marginal *m, const double *y) {
    const double index = *y - m->whole_start;
    return index >= 0 && index < m->whole_count ? m->whole[(int)index]
                                                : csw_table_value(m->table[0], *y);
}

static void make_scalar(csw_arena *arena, csw_marginal *m, const csw_model *model) {
    const bool poisson = m->channel->law.family == CSW_LAW_POISSON;
    const gsl_function sum = {poisson ? sum_nearby_rates : sum_atoms, m};
    const double last = model->node ? model->node[model->outputs - 1] : model->outputs - 1;
    double start = model->node ? model->node[0] : 0;
    const bool whole = m->channel->sampler.y_whole || !model->node;
    if (whole) {
        m->whole_start = floor(start);
        m->whole_count = (int)(poisson ? fmin(last - start + 1, WHOLE_VALUES) : model->outputs);
        double *values = CSW_NEW(arena, double, m->whole_count);
        for (int j = 0; j < m->whole_count; j++)
            values[j] = GSL_FN_EVAL(&sum, m->whole_start + j);
        m->whole = values;
        start = m->whole_start + m->whole_count;
    }
    /* Only the Poisson law is known to be smooth between whole numbers. */
    double *edges = CSW_NEW(arena, double, model->outputs + 2);
    int count = 0;
    if (model->node && start < last && (poisson || !whole)) {
        edges[count++] = start;
        for (int j = 0; j + 1 < model->outputs; j += 32)
            if (model->node[j] > start)
                edges[count++] = model->node[j];
        edges[count++] = last;
    }
    m->table[0] = csw_table_create(arena, sum, edges, count);
    m->log_density = tabulated_output;
}

static bool make_from_model(csw_arena *arena, csw_marginal *m, const csw_distribution *input) {
    csw_atoms atoms;
    const csw_model *model = csw_model_discretize(arena, m->channel, input, &atoms);
    if (!model)
        return false;
    gsl_sort2(atoms.x, 1, atoms.probability, 1, atoms.count);
    m->count = atoms.count;
    m->point = atoms.x;
    m->log_weight = csw_logarithms(arena, atoms.probability, atoms.count);
    if (m->channel->law.family == CSW_LAW_FADING)
        make_radial(arena, m, fmax(-model->low, model->high));
    else
        make_scalar(arena, m, model);
    return true;
}

const csw_marginal *csw_marginal_create(csw_arena *arena, const csw_channel *channel,
                                        const csw_distribution *input) {
    csw_libraries_prepare();
    csw_distribution exact;
    if (channel->sampler.users > 1 || !channel->law.log_density ||
        !csw_distribution_normalize(arena, input, channel->sampler.x_dim, &exact))
        return NULL;
    csw_marginal *m = CSW_NEW(arena, csw_marginal, 1);
    m->channel = channel;
    const bool made = channel->law.family == CSW_LAW_LINEAR
                          ? csw_marginal_make_linear(arena, m, &exact)
                          : make_from_model(arena, m, &exact);
    return made ? m : NULL;
}

double csw_marginal_log_density(const csw_marginal *marginal, const double *y) {
    return marginal->log_density(marginal, y);
}
