#include "store/outcome.h"

#include "base/version.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(offsetof(csw_result, trace_step) - offsetof(csw_result, estimate_nats) ==
                   sizeof(struct {CSW_FIGURES(CSW_DECLARE_FIGURE)}),
               "CSW_FIGURES must list every single number of csw_result");

const char *const csw_status_names[] = {"pending", "done", "diverged", "crashed"};
const char *const csw_flag_names[] = {"above_capacity", "near_ceiling", "heavy_tail",
                                      "unconverged"};

#define MISSING(name, ...) .name = NAN,
#define COPIED(name, ...) .name = result->name,

csw_outcome csw_outcome_pending(const char *input) {
    csw_outcome outcome = {.capacity_lower_nats = NAN,
                           .capacity_upper_nats = NAN,
                           .seconds = NAN,
                           CSW_FIGURES(MISSING)};
    memcpy(outcome.input, input, strnlen(input, sizeof outcome.input - 1));
    return outcome;
}

csw_bracket csw_bracket_pending(void) {
    return (csw_bracket){.lower_nats = NAN, .upper_nats = NAN, .gaussian_variance = NAN};
}

csw_outcome csw_outcome_of(const csw_result *result, const csw_bracket *bracket) {
    csw_outcome outcome = {.status = result->status,
                           .flags = result->flags,
                           .points = result->points,
                           .capacity_lower_nats = bracket->lower_nats,
                           .capacity_upper_nats = bracket->upper_nats,
                           CSW_FIGURES(COPIED)};
    if (csw_above_capacity(result->estimate_nats, result->stderr_nats, bracket->upper_nats))
        outcome.flags |= CSW_ABOVE_CAPACITY;
    memcpy(outcome.input, result->input, sizeof outcome.input - 1);
    memcpy(outcome.cause, result->cause, sizeof outcome.cause - 1);
    snprintf(outcome.code_version, sizeof outcome.code_version, "%s", csw_version);
    return outcome;
}

csw_bracket csw_bracket_of(const csw_reference *reference) {
    csw_bracket bracket = {.status = CSW_DONE,
                           .points = reference->points,
                           .lower_nats = reference->lower_nats,
                           .upper_nats = reference->upper_nats,
                           .gaussian_variance = reference->gaussian_variance};
    memcpy(bracket.method, reference->method, sizeof bracket.method - 1);
    return bracket;
}

csw_flag_text csw_flags_format(unsigned flags) {
    csw_flag_text names = {{0}};
    size_t used = 0;
    for (int k = 0; k < CSW_FLAGS; k++)
        if (flags >> k & 1)
            used += snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? " " : "",
                             csw_flag_names[k]);
    return names;
}
