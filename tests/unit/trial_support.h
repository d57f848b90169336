/* Jobs for the tests of inputs, estimators and trials. */
#ifndef CSW_TRIAL_SUPPORT_H
#define CSW_TRIAL_SUPPORT_H

#include "support.h"

#include "trial/learner.h"
#include "trial/trial.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    const char *settings;
    csw_config *config;
    const csw_channel *channel;
    const csw_kernel *kernel;
    csw_spec spec;
} test_job;

/* From settings as test_config takes them, which must be valid. */
static inline CSW_PRINTF(1, 2) test_job job_of(const char *format, ...) {
    enum { SIZE = 1024 };
    char *settings = CSW_NEW(test_arena, char, SIZE);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(settings, SIZE, format, arguments);
    va_end(arguments);
    test_job job = {settings, .config = test_config(settings)};
    csw_error error = {0};
    job.channel = test_channel(job.config);
    const bool valid = csw_kernel_choose(NULL, &job.kernel, &error) == CSW_OK &&
                       csw_spec_resolve(&job.spec, job.config, job.channel, &error) == CSW_OK;
    ck_assert_msg(valid, "%s: %s", settings, error.message);
    return job;
}

/* Lives for one test. */
static inline const csw_result *result_of(test_job job, uint64_t key) {
    csw_trial *trial = csw_trial_create(job.config, job.channel, key, job.kernel);
    const csw_result *result;
    while (!(result = csw_trial_advance(trial)))
        continue;
    csw_result *copy = CSW_NEW(test_arena, csw_result, 1);
    *copy = *result;
    csw_trial_free(trial);
    return copy;
}

/* After its pilot and this many updates. */
static inline csw_learner *learner_of(test_job job, csw_rng *rng, int updates) {
    csw_learner *learner = csw_learner_create(&(csw_learner_setup){
        job.config, &job.channel->sampler, job.kernel, .rows = 4096, .rng = csw_rng_split(rng)});
    csw_learner_begin_round(learner, rng, 4096);
    for (int i = 0; i < updates; i++)
        csw_learner_update(learner, rng,
                           (csw_update){csw_config_int(job.config, "train.batch"), 0.01, 1, 1});
    return learner;
}

#define ASSERT_NEAR(job, actual, expected, tolerance)                                              \
    ck_assert_msg(fabs((actual) - (expected)) <= (tolerance), "%s: %s is %.6g, not %.6g +- %.2g",  \
                  (job).settings, #actual, (double)(actual), (double)(expected),                   \
                  (double)(tolerance))

#endif
