/* Arithmetic that a user typed, compiled by muParser. */
#ifndef CSW_EXPRESSION_H
#define CSW_EXPRESSION_H

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    double value; /* read at every evaluation */
    bool used;    /* set by csw_expression_compile */
} csw_variable;

/* Starts as all zeros. */
typedef struct {
    void *parser;
    bool whole; /* by its form, every finite value is a whole number */
} csw_expression;

/* Why a variable cannot have this name, to complete "the name ..."; or NULL. */
const char *csw_expression_name_fault(const char *name);

/* The variables must outlive the expression. A message holds the cause alone. Call
   csw_expression_free after a failure too. */
csw_status csw_expression_compile(csw_expression *expression, csw_arena *arena, const char *text,
                                  csw_variable *variables, int count, csw_error *error);
double csw_expression_value(const csw_expression *expression);
void csw_expression_free(csw_expression *expression);

#endif
