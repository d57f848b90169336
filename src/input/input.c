#include "input/input.h"

#include "input/ruler.h"

extern const csw_input_type csw_input_auto, csw_input_grid, csw_input_density, csw_input_ndt,
    csw_input_gaussian, csw_input_uniform, csw_input_pam, csw_input_psk, csw_input_qam;

const csw_component *const csw_inputs[] = {&csw_input_auto.about,     &csw_input_grid.about,
                                           &csw_input_density.about,  &csw_input_ndt.about,
                                           &csw_input_gaussian.about, &csw_input_uniform.about,
                                           &csw_input_pam.about,      &csw_input_psk.about,
                                           &csw_input_qam.about,      NULL};

static const csw_input_type *type_of(const csw_config *config) {
    csw_error ignored;
    return (const csw_input_type *)csw_component_find(
        csw_inputs, "input", csw_config_text(config, "input.name"), 0, &ignored);
}

csw_status csw_input_resolve(csw_config *config, const csw_sampler *sampler, csw_error *error) {
    const csw_input_type *type =
        (const csw_input_type *)csw_component_choose(csw_inputs, config, "input", error);
    if (!type)
        return CSW_BAD_INPUT;
    if (sampler->constraint[0].labels && !type->takes_labels)
        return CSW_REJECT(error, config, "input.name",
                          "the inputs of %s are labels, which %s cannot draw: use grid or uniform",
                          csw_config_text(config, "channel.name"), type->about.name);
    CSW_TRY(csw_params_resolve(&type->about, config, "input", error));
    for (int user = 0; type->check && user < sampler->users; user++)
        CSW_TRY(type->check(config, &sampler->constraint[user], error));
    return CSW_OK;
}

csw_input_traits csw_input_traits_of(const csw_config *config) {
    return type_of(config)->traits(config);
}

csw_input *csw_input_create(csw_input_setup *setup) {
    return type_of(setup->config)->create(setup);
}

void *csw_input_alloc(const csw_input_setup *setup, size_t size, const char *name,
                      const csw_input_ops *ops) {
    const csw_constraint *constraint = csw_input_constraint(setup);
    csw_input *input = csw_arena_alloc(setup->arena, 1, size);
    *input = (csw_input){.ops = ops,
                         .name = name,
                         .constraint = constraint,
                         .ruler = setup->ruler,
                         .round = CSW_STATE(setup->arena, csw_round, 1),
                         .x = CSW_NEW(setup->arena, double, (size_t)setup->rows * constraint->dim),
                         .cell = CSW_NEW(setup->arena, int, setup->rows),
                         .weight = CSW_NEW(setup->arena, float, setup->rows)};
    input->v = input->x;
    *input->round = (csw_round){.share = 1, .last = true};
    for (int i = 0; i < setup->rows; i++)
        input->weight[i] = 1;
    return input;
}

const csw_ruler *csw_input_ruler(csw_input_setup *setup) {
    if (!setup->ruler)
        setup->ruler = csw_ruler_create(setup->arena, setup->sampler, setup->user);
    return setup->ruler;
}
