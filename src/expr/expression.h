/* Parses the arithmetic of a study's values and of a model's equations, into postfix form. */
#pragma once
#include "base/arena.h"
#include "base/text.h"
#include "expr/operation.h"

enum { MAX_EXPRESSION_LENGTH = 1000, MAX_EQUATION_LENGTH = 20000, MAX_EQUATION_NESTING = 200 };

typedef struct {
    Operation code;
    int slot; /* of OP_INPUT */
    double number;
} Instruction;

typedef struct {
    const Instruction *instructions;
    int length;
    unsigned axes;   /* those that it depends on; with none it is a constant */
    bool in_degrees; /* it holds an angle that has been converted from degrees */

    /* What may not be as its author meant: */
    unsigned converted_axes; /* that it turns from degrees into radians itself */
    bool may_be_list;        /* as 10 -5 may */
    const char *doubt;       /* or NULL */
} Expression;

/* A name's meaning: a constant, or a slot that some axes move. */
typedef struct {
    double constant;
    int slot;
    unsigned axes;
    bool in_degrees;
} Symbol;

typedef struct {
    const char *const *names; /* ends with NULL; NULL where only constants can stand */
    /* False, with the reason, if the name cannot be used. */
    bool (*resolve)(void *context, int name, Symbol *symbol, Phrase *why);
    void *context;
    unsigned maybe_labels;     /* axes whose degrees may be a mere label, so that `deg` on them is no error */
    bool degrees_bind_tightly; /* 1/2 deg is 1/(2 deg), as in files of the first format */
    bool of_motion;            /* an equation or a measured signal: it may have primes, and be longer */
    bool allows_wrap;
} Scope;

/* `scope` may be NULL. */
bool expression_compile(Arena *arena, const char *text, const Scope *scope, Expression *expression,
                        Phrase *why);
double expression_value(const Expression *expression, const double *slots);
double expression_constant(const Expression *expression);
bool expression_uses_only(const Expression *expression, int slot);
/* The slot that it is, but for a sign; -1 if it is anything else. */
int expression_plain_slot(const Expression *expression);
/* The same text for expressions that compute the same in the same way. */
void expression_fingerprint(const Expression *expression, Text *text);

bool is_reserved_name(const char *name);
bool is_identifier(const char *name);
