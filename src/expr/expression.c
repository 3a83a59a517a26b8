/* The value of a parsed expression, and what it depends on. */
#include "expr/expression.h"
#include "base/basics.h"

bool expression_uses_only(const Expression *expression, int slot)
{
    for (int i = 0; i < expression->length; i++)
        if (expression->instructions[i].code == OP_INPUT && expression->instructions[i].slot != slot)
            return false;
    return expression->axes;
}

int expression_plain_slot(const Expression *expression)
{
    const Instruction *first = expression->instructions;
    const bool plain = expression->length == 1 || (expression->length == 2 && first[1].code == OP_NEGATE);
    return plain && first->code == OP_INPUT ? first->slot : -1;
}

double expression_constant(const Expression *expression)
{
    return expression->axes ? NAN : expression->instructions->number;
}

double expression_value(const Expression *expression, const double *slots)
{
    if (expression->length == 1 && expression->instructions->code == OP_INPUT)
        return slots[expression->instructions->slot];
    double stack[MAX_EXPRESSION_LENGTH];
    double top = 0;
    int depth = 0;
    for (const Instruction *at = expression->instructions; at < expression->instructions + expression->length;
         at++) {
        if (at->code <= OP_INPUT) {
            stack[depth++] = top;
            top = at->code == OP_NUMBER ? at->number : slots[at->slot];
        } else if (operand_count(at->code) == 1) {
            top = operation_value(at->code, top, 0, 0);
        } else if (depth) {
            top = operation_value(at->code, stack[--depth], top, 0);
        }
    }
    return top;
}

void expression_fingerprint(const Expression *expression, Text *text)
{
    for (int i = 0; i < expression->length; i++) {
        const Instruction *at = &expression->instructions[i];
        text_add(text, "%d:%d:%a ", at->code, at->slot, at->number + 0.0);
    }
}
