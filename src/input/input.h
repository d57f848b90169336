/* Inputs. Each owns meeting its constraints. Adding one takes one file and one line in input.c. */
#ifndef CSW_INPUT_H
#define CSW_INPUT_H

#include "channel/channel.h"
#include "input/distribution.h"
#include "kernel/kernel.h"

typedef struct csw_input csw_input;
typedef struct csw_cells csw_cells;
typedef struct csw_ruler csw_ruler;

/* What the estimator says of the last draw. */
typedef struct {
    int n;
    const float *weight;  /* [n]: of each sample in a mean over the inputs' laws */
    const double *reward; /* [n]: the information density */
    const double *slope;  /* [n][dim]: its derivative in x, in a round that moves */
    double lr;            /* for a network, before cooling */
    double cooling;       /* falls from 1 to 0 over a round */
} csw_feedback;

/* Training goes in rounds. Each starts the estimator afresh, so that between two rounds an input
   may change its shape. */
typedef struct {
    int number;
    double share; /* of train.steps */
    bool last;
    bool moves;  /* learning needs slopes */
    bool scored; /* the next round depends on an evaluation of this one */
} csw_round;

typedef struct {
    double estimate_nats, stderr_nats;
} csw_score;

typedef struct {
    double power, peak; /* E|X|^2 and the largest |X| */
} csw_extent;

typedef struct {
    /* Fills x, cell and weight. An exploring draw visits rare values more often than their due. */
    void (*draw)(csw_input *input, csw_rng *rng, int n, bool explore);
    csw_distribution (*law)(const csw_input *input);
    /* The rest are optional. `extent` speaks for a law that is neither atoms nor pieces. */
    csw_extent (*extent)(const csw_input *input);
    void (*log_density)(const csw_input *input, int n, const double *v, float *out);
    void (*learn)(csw_input *input, const csw_feedback *feedback);
    /* Follows a round that was not the last, and sets up the next. */
    void (*next_round)(csw_input *input, csw_score score);
    /* Where v has bumps past the limits: moves v to the top of the nearest. */
    void (*nearest_bump)(const csw_input *input, double *v);
} csw_input_ops;

/* The first member of every input. */
struct csw_input {
    const csw_input_ops *ops;
    const char *name;
    const csw_constraint *constraint;
    const csw_ruler *ruler; /* where values may move or bunch; else NULL */
    csw_cells *cells;       /* where the law is a list of probabilities; else NULL */
    csw_round *round;
    bool free_atoms; /* atoms that may meet or fade, unlike a given alphabet */
    /* Of the last draw. */
    double *x; /* [n][dim] */
    double *v; /* x, or else a variable with a density, which gives x once clamped to the limits */
    int *cell; /* the atom or the bin */
    float *weight;
};

typedef struct {
    csw_arena *arena;
    const csw_config *config;
    const csw_kernel *kernel;
    const csw_sampler *sampler;
    int user, rows; /* rows: the most in one draw */
    csw_rng rng;
    const csw_ruler *ruler; /* once measured */
} csw_input_setup;

/* What a configuration tells of an input before it exists. */
typedef struct {
    bool fixed, grows;
    bool atoms;  /* it is certainly discrete */
    bool opaque; /* it knows neither its atoms nor its density */
    int most_points;
} csw_input_traits;

typedef struct {
    csw_component about;
    csw_input_traits (*traits)(const csw_config *config);
    /* Optional: whether it can meet this constraint. */
    csw_status (*check)(const csw_config *config, const csw_constraint *constraint,
                        csw_error *error);
    csw_input *(*create)(csw_input_setup *setup);
    bool takes_labels;
} csw_input_type;

/* Each is the `about` of a csw_input_type. Ends with NULL. */
extern const csw_component *const csw_inputs[];

csw_status csw_input_resolve(csw_config *config, const csw_sampler *sampler, csw_error *error);
/* These two take a resolved configuration. */
csw_input_traits csw_input_traits_of(const csw_config *config);
csw_input *csw_input_create(csw_input_setup *setup);

/* For `create`: a zeroed block of `size` bytes that starts with a csw_input of one round. */
void *csw_input_alloc(const csw_input_setup *setup, size_t size, const char *name,
                      const csw_input_ops *ops);
/* The user's ruler, measured on the first call. */
const csw_ruler *csw_input_ruler(csw_input_setup *setup);

static inline const csw_constraint *csw_input_constraint(const csw_input_setup *setup) {
    return &setup->sampler->constraint[setup->user];
}

#endif
