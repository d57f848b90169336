/* The public interface of capsweep/capsweep.h. */
#include "base/version.h"
#include "plan/sweep.h"
#include "reference/libraries.h"
#include "store/outcome.h"
#include "trial/trial.h"

#include <capsweep/capsweep.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

_Static_assert(CSW_ESTIMATE_MAX_POINTS == CSW_MAX_POINTS && CSW_POINT_DIM == 2,
               "csw_estimate must have room for the mass points of csw_result");

static void copy_figures(csw_estimate *to, const csw_result *result, const csw_bracket *bracket) {
    const csw_outcome from = csw_outcome_of(result, bracket);
    memcpy(to->input, from.input, sizeof to->input);
    snprintf(to->flags, sizeof to->flags, "%s", csw_flags_format(from.flags).text);
    to->estimate_nats = from.estimate_nats;
    to->stderr_nats = from.stderr_nats;
    to->lower_95_nats = from.lower_95_nats;
    to->input_mi_nats = from.input_mi_nats;
    to->capacity_lower_nats = from.capacity_lower_nats;
    to->capacity_upper_nats = from.capacity_upper_nats;
    to->rate1_nats = from.rate1_nats;
    to->rate2_nats = from.rate2_nats;
    to->input_mean = from.input_mean;
    to->input_power = from.input_power;
    to->input_peak = from.input_peak;
    to->points = from.points;
    memcpy(to->position, result->point_position, sizeof to->position);
    memcpy(to->probability, result->point_probability, sizeof to->probability);
}

static csw_status run(csw_plan *plan, csw_resolver *resolver, const char *kernel_name,
                      csw_estimate *estimate, csw_error *error) {
    if (plan->jobs != 1)
        return CSW_FAIL(error, CSW_BAD_INPUT, "the sweep has %d jobs, and must have one",
                        plan->jobs);
    const csw_kernel *kernel;
    CSW_TRY(csw_kernel_choose(kernel_name, &kernel, error));
    CSW_TRY(csw_resolver_load(resolver, plan->setup->text, true, plan->setup->id, error));
    snprintf(estimate->id, sizeof estimate->id, "%s", csw_id_format(plan->job->id).text);
    snprintf(estimate->kernel, sizeof estimate->kernel, "%s", kernel->name);

    csw_reference reference;
    csw_reference_compute(resolver->channel, &reference);
    const csw_bracket bracket = csw_bracket_of(&reference);
    csw_trial *trial = csw_trial_create(resolver->config, resolver->channel, plan->job->id, kernel);
    const csw_result *result = NULL;
    while (!result)
        result = csw_trial_advance(trial);
    copy_figures(estimate, result, &bracket);
    const csw_status status =
        result->status == CSW_DONE
            ? CSW_OK
            : CSW_FAIL(error, CSW_FAILED, "the job diverged: %s", result->cause);
    csw_trial_free(trial);
    return status;
}

int csw_estimate_run(const char *sweep, const char *kernel, csw_estimate *estimate) {
    /* The caller's locale may have a decimal comma. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), callers = uselocale(plain);
    csw_libraries_prepare();
    csw_plan *plan = csw_plan_create();
    csw_result *missing = CSW_NEW(plan->arena, csw_result, 1);
    const csw_bracket unknown = csw_bracket_pending();
    csw_result_clear(missing);
    *estimate = (csw_estimate){0};
    copy_figures(estimate, missing, &unknown);

    csw_resolver resolver = {0};
    csw_error error = {0};
    csw_status status = csw_sweep_parse(plan, sweep ? sweep : "", &error);
    if (status == CSW_OK)
        status = run(plan, &resolver, kernel, estimate, &error);
    if (status != CSW_OK)
        snprintf(estimate->message, sizeof estimate->message, "%s", error.message);
    csw_resolver_free(&resolver);
    csw_plan_free(plan);
    uselocale(callers);
    freelocale(plain);
    return (int)status;
}

const char *csw_library_version(void) {
    return csw_version;
}
