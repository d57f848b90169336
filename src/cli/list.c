#include "cli/command.h"
#include "kernel/kernel.h"
#include "plan/grammar.h"
#include "plan/sweep.h"

#include <stdio.h>

static void print_values(const csw_param *p) {
    static const char *const shapes[] = {"", "a list, each ", "a matrix, each ", "a map, each "};
    fputs(shapes[p->shape], stdout);
    if (p->kind == CSW_REAL || p->kind == CSW_INTEGER)
        printf("%s%.10g to %.10g", p->kind == CSW_INTEGER ? "whole, " : "", p->min, p->max);
    else if (p->kind != CSW_WORD)
        fputs(p->kind == CSW_FILE ? "a file name" : "text", stdout);
    if (p->unit && *p->unit)
        printf(" %s", p->unit);
    if (p->words)
        printf("%s%s", p->kind == CSW_WORD ? "one of: " : ", or: ", p->words);
}

static void print_component(const csw_component *component, const char *snr) {
    printf("  %s: %s\n", component->name, component->summary);
    if (*snr)
        printf("    %s\n", snr);
    for (const csw_param *const *each = component->params; *each; each++) {
        const csw_param *p = *each;
        printf("    %-14s %s\n%19s(", p->name, p->help, "");
        print_values(p);
        if (p->fallback)
            printf("; default %s", p->fallback);
        if (p->required)
            fputs("; required", stdout);
        if (p->needs)
            printf("; needs %s", p->needs);
        puts(")");
    }
    puts("");
}

static void print_section(const csw_section *section, csw_arena *arena) {
    if (section->only) {
        puts(section->only == csw_sections[CSW_SECTIONS - 1].only ? "Evaluation\n" : "Training\n");
        print_component(section->only, "");
        return;
    }
    printf("%c%ss\n\n", section->name[0] - 'a' + 'A', section->name + 1);
    for (const csw_component *const *each = section->components; *each; each++)
        print_component(*each, section->components == csw_channels
                                   ? csw_snr_definition(arena, (const csw_channel_type *)*each)
                                   : "");
}

static void print_kernels(void) {
    bool chosen = false;
    puts("Kernels\n");
    for (const csw_kernel *const *each = csw_kernels; *each; each++) {
        const bool supported = csw_kernel_supported(*each);
        printf("  %-10s%s%s\n", (*each)->name, (*each)->summary,
               !supported ? " (not on this CPU)"
               : chosen   ? ""
                          : " (default)");
        chosen |= supported;
    }
}

static int run(const csw_arguments *a, csw_error *error) {
    const int choice = a->count ? csw_choose("the topic", a->operands[0],
                                             "channels inputs estimators train eval kernels", error)
                                : 0;
    if (choice < 0)
        return CSW_BAD_INPUT;
    for (int s = 0; s < CSW_SECTIONS; s++)
        if (!a->count || choice == s)
            print_section(&csw_sections[s], a->arena);
    if (!a->count || choice == CSW_SECTIONS)
        print_kernels();
    return CSW_OK;
}

const csw_command csw_list_command = {"list",
                                      "[channels|inputs|estimators|train|eval|kernels]",
                                      "Print equations, SNR definitions, parameters and defaults",
                                      "Without a topic, it prints them all.",
                                      0,
                                      1,
                                      "",
                                      run};
