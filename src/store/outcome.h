/* The single values that a result file keeps of a job and of a reference. */
#ifndef CSW_OUTCOME_H
#define CSW_OUTCOME_H

#include "reference/reference.h"
#include "trial/result.h"

/* Every single number of a csw_result: X(name, units, description). */
#define CSW_FIGURES(X)                                                                             \
    X(estimate_nats, "nats",                                                                       \
      "From fresh samples once all is frozen; with two users, the sum rate")                       \
    X(stderr_nats, "nats", "Standard error of the estimate")                                       \
    X(lower_95_nats, "nats", "One-sided 95% lower confidence bound on capacity")                   \
    X(input_mi_nats, "nats", "Exact mutual information of the frozen input")                       \
    X(dual_estimate_nats, "nats", "Estimate of the dual upper bound; not itself a bound")          \
    X(rate1_nats, "nats", "With two users, I(X1; Y | X2)")                                         \
    X(rate1_stderr_nats, "nats", "Standard error of rate1_nats")                                   \
    X(rate2_nats, "nats", "With two users, I(X2; Y | X1)")                                         \
    X(rate2_stderr_nats, "nats", "Standard error of rate2_nats")                                   \
    X(eval_samples, "1", "Samples behind the estimate")                                            \
    X(input_mean, "input", "E X of the frozen input; E|X| for a vector")                           \
    X(input_power, "input^2", "E|X|^2 of the frozen input, in the unit of the channel's power")    \
    X(input_peak, "input", "Largest |X| of the frozen input")                                      \
    X(batch_mean_nats, "nats", "Mean of the frozen estimator over batches of the training size")   \
    X(batch_variance, "nats^2", "Variance of the frozen estimator over those batches")             \
    X(batch_bias_nats, "nats", "batch_mean_nats - input_mi_nats")                                  \
    X(theory_bias_nats, "nats", "What theory gives for batch_bias_nats")                           \
    X(theory_variance, "nats^2", "What theory gives as a floor under batch_variance")              \
    X(batch_pairs, "1", "Pairs from the product of the marginals in one such batch")               \
    X(ceiling_nats, "nats", "What the estimator's evaluation cannot reliably exceed")

#define CSW_DECLARE_FIGURE(name, ...) double name;

typedef struct {
    csw_job_status status;
    unsigned flags;
    uint64_t checksum;
    CSW_FIGURES(CSW_DECLARE_FIGURE)
    double capacity_lower_nats, capacity_upper_nats, seconds;
    int points;
    char input[sizeof((csw_result *)0)->input], cause[sizeof((csw_result *)0)->cause];
    char kernel[16], code_version[24];
} csw_outcome;

typedef struct {
    csw_job_status status;
    int points;
    uint64_t checksum;
    double lower_nats, upper_nats, gaussian_variance;
    char method[sizeof((csw_reference *)0)->method];
} csw_bracket;

/* With every value missing. */
csw_outcome csw_outcome_pending(const char *input);
csw_bracket csw_bracket_pending(void);

/* Also judges the estimate against the bracket. */
csw_outcome csw_outcome_of(const csw_result *result, const csw_bracket *bracket);
csw_bracket csw_bracket_of(const csw_reference *reference);

enum { CSW_STATUSES = CSW_CRASHED + 1, CSW_FLAGS = 4 };
extern const char *const csw_status_names[CSW_STATUSES], *const csw_flag_names[CSW_FLAGS];

typedef struct {
    char text[64];
} csw_flag_text;

/* Their names, separated by spaces. */
csw_flag_text csw_flags_format(unsigned flags);

#endif
