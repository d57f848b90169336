/* Y = f(X, noises, constants), as typed in the sweep file. */
#include "channel/custom.h"
#include "channel/expression.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 64 };

/* A noise is drawn by one of our own functions, or by one of GSL's at scale 1. */
typedef struct {
    const char *name;
    double tails[2]; /* one draw in 10^8 lies beyond each: a sweep meets them */
    double (*draw)(csw_rng *rng);
    double (*draw_scaled)(const gsl_rng *rng, double scale);
} noise_law;

static const noise_law noise_laws[] = {
    {"normal", {-5.6, 5.6}, .draw = csw_rng_normal},
    {"uniform", {1e-8, 1 - 1e-8}, .draw = csw_rng_uniform},
    {"laplace", {-17.7, 17.7}, .draw_scaled = gsl_ran_laplace},
    {"cauchy", {-3.2e7, 3.2e7}, .draw_scaled = gsl_ran_cauchy},
    {"exponential", {1e-8, 18.4}, .draw_scaled = gsl_ran_exponential},
    {"rayleigh", {1.4e-4, 6.07}, .draw_scaled = gsl_ran_rayleigh},
};

static const csw_param noise_param = {
    .name = "noise",
    .kind = CSW_WORD,
    .shape = CSW_MAP,
    .words = "normal uniform laplace cauchy exponential rayleigh",
    .help = "independent noises, such as {z: normal}; each has scale 1, and uniform is on (0, 1)"};

static const csw_param y_param = {.name = "y",
                                  .kind = CSW_TEXT,
                                  .required = true,
                                  .help = "the output, from x, the noises and the constants"};

typedef struct {
    csw_expression expression;
    csw_variable variables[1 + MOST_NAMES]; /* x, the noises, the constants */
    noise_law laws[MOST_NAMES];
    int count, noises;
} formula;

static void sample(void *self, csw_rng *rng, int n, const double *x, double *y) {
    formula *f = self;
    const gsl_rng view = csw_rng_gsl(rng);
    for (int i = 0; i < n; i++) {
        f->variables[0].value = x[i];
        for (int k = 0; k < f->noises; k++) {
            const noise_law *law = &f->laws[k];
            f->variables[1 + k].value = law->draw ? law->draw(rng) : law->draw_scaled(&view, 1);
        }
        y[i] = csw_expression_value(&f->expression);
    }
}

/* For the probe: each row has one noise far in a tail. */
static void sample_tails(void *self, csw_rng *rng, int n, const double *x, double *y) {
    formula *f = self;
    for (int i = 0; i < n; i++) {
        sample(self, rng, 1, &x[i], &y[i]);
        const int k = csw_rng_below(rng, f->noises);
        f->variables[1 + k].value = f->laws[k].tails[csw_rng_below(rng, 2)];
        y[i] = csw_expression_value(&f->expression);
    }
}

/* Noises first, and by name: the order in the sweep file must not change the draws. */
static int compare_entries(const void *a, const void *b) {
    const csw_setting *first = a, *second = b;
    if (first->param != second->param)
        return first->param == &noise_param ? -1 : 1;
    return strcmp(first->key, second->key);
}

static csw_status declare(formula *f, const csw_setting *entry, csw_error *error) {
    const char *name = csw_custom_name(entry), *fault = csw_expression_name_fault(name);
    for (int i = 0; i < f->count; i++)
        if (strcmp(f->variables[i].name, name) == 0)
            fault = i ? "is taken by a noise" : "is taken by the input";
    if (f->count > MOST_NAMES)
        fault = "is one too many: a formula takes 64 noises and constants";
    if (fault) {
        csw_error_set(error, entry->line, "in %s, the name '%s' %s", entry->param->name, name,
                      fault);
        return CSW_BAD_INPUT;
    }
    f->variables[f->count++] = (csw_variable){.name = name, .value = entry->numbers[0]};
    for (int k = 0; k < CSW_LENGTH(noise_laws); k++)
        if (strcmp(noise_laws[k].name, entry->items[0]) == 0)
            f->laws[f->noises++] = noise_laws[k];
    return CSW_OK;
}

static csw_status build(csw_channel *channel, const csw_config *config, csw_arena *scratch,
                        csw_error *error) {
    formula *f = channel->sampler.self;
    csw_setting *entries = CSW_NEW(scratch, csw_setting, config->count);
    int count = 0;
    for (const csw_setting *s = config->settings; s < config->settings + config->count; s++)
        if (s->param == &noise_param || s->param == &csw_param_constants)
            entries[count++] = *s;
    qsort(entries, count, sizeof *entries, compare_entries);
    f->variables[f->count++].name = "x";
    for (int i = 0; i < count; i++)
        CSW_TRY(declare(f, &entries[i], error));

    const char *text = csw_config_text(config, "channel.y");
    const char *subject = csw_arena_printf(scratch, "the formula \"%.200s\"", text);
    if (csw_expression_compile(&f->expression, scratch, text, f->variables, f->count, error))
        return CSW_REJECT(error, config, "channel.y", "in %s: %s", subject, error->message);
    for (int i = 0; i < count; i++)
        if (!f->variables[1 + i].used)
            return CSW_REJECT(error, config, entries[i].key, "%s does not use the %s '%s'", subject,
                              i < f->noises ? "noise" : "constant", f->variables[1 + i].name);
    channel->sampler.y_whole = f->expression.whole;

    csw_probe probe;
    const int line = csw_config_line(config, "channel.y");
    CSW_TRY(csw_probe_draw(&probe, scratch, &channel->sampler, subject, line, error));
    csw_sampler tails = channel->sampler;
    tails.sample = sample_tails;
    if (f->noises)
        return csw_probe_draw(
            &probe, scratch, &tails,
            csw_arena_printf(scratch, "with a noise far in its tail, %s", subject), line, error);
    if (f->variables[0].used && !f->expression.whole)
        return CSW_REJECT(error, config, "channel.y",
                          "%s has no noise, so its capacity is infinite unless it takes few "
                          "values: add a noise, or put it inside round(...)",
                          subject);
    return CSW_OK;
}

static csw_status create(csw_channel *channel, const csw_config *config, csw_error *error) {
    formula *f = CSW_NEW(channel->arena, formula, 1);
    channel->sampler.self = f;
    channel->sampler.sample = sample;
    channel->sampler.constraint[0] = csw_custom_constraint(config, 1);
    csw_arena *scratch = csw_arena_create();
    const csw_status status = build(channel, config, scratch, error);
    csw_arena_free(scratch);
    for (int i = 0; i < f->count; i++)
        f->variables[i].name = NULL; /* it pointed into the configuration */
    return status;
}

static void release(void *self) {
    csw_expression_free(&((formula *)self)->expression);
}

const csw_channel_type csw_channel_formula = {
    .about = {"formula", "Y = a formula of X, noises and constants",
              CSW_PARAMS(&y_param, &noise_param, CSW_CUSTOM_PARAMS)},
    .resolve = csw_custom_resolve,
    .create = create,
    .free = release,
};
