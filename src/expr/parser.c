/* Parses the text of an expression into postfix form, and says what is wrong with a text that is none.
 *
 * sum     = product {("+" | "-") product}
 * product = signed {("*" | "/") signed}
 * signed  = ("+" | "-") signed | atom {prime} ["^" signed] ["deg"], where an exponent takes no "deg" of its own
 * atom    = number | name | function "(" sum ["," sum] ")" | "(" sum ")"
 *
 * A "deg" after a divisor is that of the whole quotient, as in 1/2 deg, unless an angle is being divided. */
#include "base/basics.h"
#include "expr/expression.h"

/* Names of the later functions may be those of axes, so they count as functions only before a bracket. */
enum { LAST_RESERVED_FUNCTION = OP_ABS };

typedef struct {
    const char *at;
    const Scope *scope;
    Phrase *why;
    Instruction *instructions; /* no character makes more than two */
    int length;
    unsigned axes;
    int degrees;         /* angles converted so far, less those that a trigonometric function has taken */
    int suffixes, names; /* met so far */
    int depth;
    bool has_degree_factor;
    Expression *result;
} Parser;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (is_letter(at[length]) || (length && is_digit(at[length]))) length++;
    return length;
}

bool is_identifier(const char *name) { return *name && *name != '_' && name[name_length(name)] == 0; }

static bool is_reserved_function(const char *name)
{
    const int function = index_of(name, function_names);
    return function >= 0 && FIRST_FUNCTION + function <= LAST_RESERVED_FUNCTION;
}

bool is_reserved_name(const char *name)
{
    return is_reserved_function(name) || same_text(name, "pi") || same_text(name, "deg");
}

static bool take_text(Parser *parser, const char *text)
{
    const size_t length = strlen(text);
    if (strncmp(parser->at, text, length) != 0) return false;
    parser->at += length;
    return true;
}

static void skip_spaces(Parser *parser)
{
    do parser->at += strspn(parser->at, " \t\r\n");
    while (take_text(parser, "\u00a0"));
}

static bool take(Parser *parser, const char *text)
{
    skip_spaces(parser);
    return take_text(parser, text);
}

/* A word processor's dash is a minus in an equation.  In a value it might mean a range. */
static bool take_minus(Parser *parser)
{
    return take(parser, "-") || take(parser, "\u2212") || (parser->scope->of_motion && take(parser, "\u2013"));
}

static bool take_times(Parser *parser)
{
    return take(parser, "*") || take(parser, "\u00b7") || take(parser, "\u22c5") || take(parser, "\u00d7");
}

/* Word processors turn ' and '' into quotation marks, accents or true primes.  Returns how many the next stands
 * for. */
static int take_prime(Parser *parser)
{
    static const char *const single[] = {"'", "\u2032", "\u2019", "\u2018", "\u00b4", "\u02b9", "\u02bc"};
    static const char *const twofold[] = {"\"", "\u2033", "\u201d", "\u201c", "\u02ba"};
    for (int i = 0; i < COUNT_OF(single); i++)
        if (take(parser, single[i])) return 1;
    for (int i = 0; i < COUNT_OF(twofold); i++)
        if (take(parser, twofold[i])) return 2;
    return 0;
}

static bool emit(Parser *parser, Instruction instruction)
{
    parser->instructions[parser->length++] = instruction;
    return true;
}

#define COMPLAIN(parser, ...) (*(parser)->why = phrase(__VA_ARGS__), false)

static bool unexpected(Parser *parser, const char *wanted)
{
    const char *at = parser->at;
    if (!*at) return COMPLAIN(parser, "it ends too soon; %s must follow", wanted);
    if (*at == ',')
        return COMPLAIN(parser, "it has a comma; write a decimal comma as a point, and a list in [brackets]");
    if (*at == '%') return COMPLAIN(parser, "it has a percent sign; write a fraction, such as 0.05");
    if (*at == '*') return COMPLAIN(parser, "it has a stray '*'; write a power with '^'");
    if (*at == ';')
        return COMPLAIN(parser, "it has a semicolon; put commas between values, and write decimal points");
    if (parser->scope->of_motion && strncmp(at, "(t)", 3) == 0)
        return COMPLAIN(parser, "write a coordinate without (t), and a product with '*'");
    if (parser->scope->allows_wrap && strchr("<>=", *at))
        return COMPLAIN(parser, "it takes an expression and no comparison; for a > b or a = b, write a - b");
    if (parser->scope->of_motion && (is_letter(*at) || is_digit(*at) || *at == '('))
        return COMPLAIN(parser, "an operator is missing before '%.20s'; write a product with '*'", at);
    if (*at == '=') return COMPLAIN(parser, "it has an '=' too many");
    const char *hidden = invisible_character(at);
    if (hidden) return COMPLAIN(parser, "it holds an invisible character (%s); type it anew", hidden);
    return COMPLAIN(parser, "'%.40s' is not expected; %s must come there", at, wanted);
}

static bool take_degrees(Parser *parser)
{
    static const char *const words[] = {"deg", "degree", "degrees", NULL};
    if (take(parser, "°") || take(parser, "º") || take(parser, "˚")) return true;
    const size_t length = name_length(parser->at);
    if (index_of_word(phrase("%.*s", (int)length, parser->at).text, words) < 0) return false;
    parser->at += length;
    return true;
}

static bool degrees_follow(Parser copy) { return take_degrees(&copy); }

static bool is_about(double value, double wanted) { return fabs(value / wanted - 1) < 1e-2; }

static bool number(Parser *parser)
{
    const char *at = parser->at;
    at += strspn(at, "0123456789");
    if (*at == '.') at += 1 + strspn(at + 1, "0123456789");
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (is_digit(*exponent)) at = exponent + strspn(exponent, "0123456789");
    }
    char digits[MAX_EXPRESSION_LENGTH + 1] = {0};
    if (at - parser->at > MAX_EXPRESSION_LENGTH) return COMPLAIN(parser, "a number in it has too many digits");
    memcpy(digits, parser->at, (size_t)(at - parser->at));
    parser->at = at;
    const double value = read_number(digits, NULL);
    parser->has_degree_factor |= is_about(value, DEGREE) && !degrees_follow(*parser);
    return emit(parser, (Instruction){.code = OP_NUMBER, .number = value});
}

/* The value of what has been emitted since `first`, which must hold no axis. */
static double value_since(const Parser *parser, int first)
{
    const Expression part = {.instructions = parser->instructions + first, .length = parser->length - first};
    return expression_value(&part, &(double){0});
}

/* In physics A is not a, so only longer names may come in another letter case.  In equations, nor is Omega
 * omega. */
static int find_name(const char *name, const Scope *scope)
{
    const char *const *names = scope->names;
    int alike = 0;
    for (int i = 0; names[i]; i++) alike += same_word(name, names[i]);
    return strlen(name) > 2 && alike == 1 && !scope->of_motion ? index_of_word(name, names)
                                                               : index_of(name, names);
}

/* For a name that other programs or papers use; NULL if it is none. */
static const char *our_spelling(const char *name, const Parser *parser)
{
    static const char *const spellings[][2] = {{"sgn", "sign(x)"},    {"ln", "log(x)"},
                                               {"arctan", "atan(x)"}, {"arcsin", "asin(x)"},
                                               {"arccos", "acos(x)"}, {"pow", "x^y"}};
    for (int i = 0; i < COUNT_OF(spellings); i++)
        if (same_word(name, spellings[i][0])) return spellings[i][1];
    if (same_text(name, "e") && *parser->at == '^') return "exp(x)";
    if (!parser->scope->of_motion) return NULL;
    if (strstr(name, "_ddot") || strstr(name, "_dot_dot")) return "a second derivative as x''";
    return name[0] == 'd' && strncmp(parser->at, "/dt", 3) == 0 ? "a derivative as x'" : NULL;
}

static bool unknown_name(Parser *parser, const char *name)
{
    const char *const *names = parser->scope->names;
    const char *spelling = our_spelling(name, parser);
    if (spelling) return COMPLAIN(parser, "the name '%.40s' is unknown; write %s", name, spelling);
    if (*parser->at == '=') return COMPLAIN(parser, "it takes only an expression; leave out '%.40s ='", name);
    if (!names) return COMPLAIN(parser, "the name '%.40s' is unknown; only constants can stand here", name);
    const char *known[256] = {"pi"};
    for (int i = 0, count = 1; names[i]; i++) {
        const size_t length = strlen(names[i]);
        if (parser->scope->of_motion && strncmp(name, names[i], length) == 0 &&
            index_of(name + length, names) >= 0)
            return COMPLAIN(parser, "the name '%.40s' is unknown; for a product, write %s * %s", name, names[i],
                            name + length);
        if (count + 1 < COUNT_OF(known) && is_identifier(names[i])) known[count++] = names[i];
    }
    const bool is_of_model = parser->scope->of_motion && !parser->scope->allows_wrap;
    return COMPLAIN(parser, "the name '%.40s' is unknown%s; %s", name,
                    is_of_model ? ", as the model's parameters do not list it" : "", suggest(name, known).text);
}

static bool variable(Parser *parser, const char *name)
{
    const Scope *scope = parser->scope;
    const int index = scope->names ? find_name(name, scope) : -1;
    if (index < 0 && same_word(name, "pi"))
        return emit(parser, (Instruction){.code = OP_NUMBER, .number = M_PI});
    if (index < 0) return unknown_name(parser, name);
    Symbol symbol = {0};
    if (!scope->resolve(scope->context, index, &symbol, parser->why)) return false;
    parser->axes |= symbol.axes;
    parser->degrees += symbol.in_degrees;
    return emit(parser, symbol.axes ? (Instruction){.code = OP_INPUT, .slot = symbol.slot}
                                    : (Instruction){.code = OP_NUMBER, .number = symbol.constant});
}

/* NOLINTBEGIN(misc-no-recursion): the length of the text bounds these */
static bool sum(Parser *parser);

static bool bracketed(Parser *parser)
{
    return sum(parser) && (take(parser, ")") || unexpected(parser, "')'"));
}

static bool arguments(Parser *parser, const char *name, int count)
{
    if (!sum(parser)) return false;
    if (count == 2 && !take(parser, ","))
        return COMPLAIN(parser, "%s takes two arguments, with a comma between", name);
    if (count == 2 && !sum(parser)) return false;
    if (parser->scope->of_motion && take(parser, ","))
        return COMPLAIN(parser, "%s takes only %s", name, count == 2 ? "two arguments" : "one argument");
    return take(parser, ")") || unexpected(parser, "')'");
}

static bool named(Parser *parser, size_t length)
{
    const Scope *scope = parser->scope;
    char name[80] = {0};
    memcpy(name, parser->at, MIN(length, sizeof name - 1));
    parser->at += length;
    parser->names++;
    const int function = index_of_word(name, function_names);
    const int degrees = parser->degrees;
    if (!take(parser, "("))
        return is_reserved_function(name)
                   ? COMPLAIN(parser, "%s needs '(' before its argument, as in %s(x)", name, name)
                   : variable(parser, name);
    if (function < 0 && scope->of_motion && find_name(name, scope) >= 0)
        return COMPLAIN(
            parser, "'%.40s' is not a function; write a product with '*', and a coordinate without (t)", name);
    if (function < 0 && our_spelling(name, parser)) return unknown_name(parser, name);
    if (function < 0)
        return COMPLAIN(parser, "the function '%.40s' is unknown; %s", name,
                        suggest(name, function_names).text);
    const Operation op = FIRST_FUNCTION + function;
    if (op == OP_WRAP && !scope->allows_wrap)
        return COMPLAIN(parser, "wrap() can stand only in the expressions of a measure");
    if (!arguments(parser, name, operand_count(op))) return false;
    if (op <= OP_TAN) parser->degrees = degrees; /* these take an angle, and give a plain number */
    return emit(parser, (Instruction){.code = op});
}

static bool atom(Parser *parser)
{
    if (take(parser, "(")) return bracketed(parser);
    if (is_digit(parser->at[*parser->at == '.'])) return number(parser);
    const size_t length = name_length(parser->at);
    return length ? named(parser, length) : unexpected(parser, "a number, a name or '('");
}

/* For the operand just read, with its own axes; `is_angle` if it is converted already. */
static bool emit_degrees(Parser *parser, bool is_angle, unsigned axes)
{
    if (is_angle && !(axes & parser->scope->maybe_labels))
        return COMPLAIN(parser,
                        "'deg' is applied a second time, to an angle that is already converted; leave it out");
    parser->degrees++;
    parser->suffixes++;
    parser->result->converted_axes |= axes;
    emit(parser, (Instruction){.code = OP_NUMBER, .number = DEGREE});
    return emit(parser, (Instruction){.code = OP_MULTIPLY});
}

static bool primes(Parser *parser)
{
    for (int count = take_prime(parser); count; count = take_prime(parser)) {
        if (!parser->scope->of_motion || !parser->axes)
            return COMPLAIN(parser, "it has a prime on something that does not move");
        for (int i = 0; i < count; i++) emit(parser, (Instruction){.code = OP_PRIME});
    }
    return true;
}

static bool signed_power(Parser *parser, bool may_have_unit);

static bool read_signed_power(Parser *parser, bool may_have_unit)
{
    if (take_minus(parser))
        return signed_power(parser, may_have_unit) && emit(parser, (Instruction){.code = OP_NEGATE});
    if (take(parser, "+")) return signed_power(parser, may_have_unit);
    const Parser before = *parser;
    parser->axes = 0;
    if (!atom(parser) || !primes(parser)) return false;
    if (take(parser, "^") && !(signed_power(parser, false) && emit(parser, (Instruction){.code = OP_POWER})))
        return false;
    while (may_have_unit && take_degrees(parser))
        if (!emit_degrees(parser, parser->degrees > before.degrees, parser->axes)) return false;
    parser->axes |= before.axes;
    return true;
}

static bool signed_power(Parser *parser, bool may_have_unit)
{
    if (parser->scope->of_motion && parser->depth == MAX_EQUATION_NESTING)
        return COMPLAIN(parser, "it is nested too deep; the limit is %d levels", MAX_EQUATION_NESTING);
    parser->depth++;
    const bool read = read_signed_power(parser, may_have_unit);
    parser->depth--;
    return read;
}

static bool multiply(Parser *parser, const Parser *start)
{
    const int degrees = parser->degrees;
    if (!signed_power(parser, true)) return false;
    if (degrees > start->degrees && parser->degrees > degrees && parser->suffixes > start->suffixes)
        parser->result->converted_axes |= parser->axes; /* as in A * 1 deg */
    return emit(parser, (Instruction){.code = OP_MULTIPLY});
}

static bool divide(Parser *parser, const Parser *start)
{
    const Parser before = *parser;
    parser->axes = 0;
    if (!signed_power(parser, false)) return false;
    const unsigned divisor_axes = parser->axes;
    const double divisor = divisor_axes ? NAN : value_since(parser, before.length);
    const bool divisor_is_angle = parser->degrees > before.degrees;
    parser->axes |= before.axes;
    if (!take_degrees(parser)) {
        parser->has_degree_factor |=
            !divisor_is_angle && (divisor == 180 || divisor == 360 || is_about(divisor, 1 / DEGREE));
        return emit(parser, (Instruction){.code = OP_DIVIDE});
    }
    /* x / 1 deg is how one turns radians into degrees. */
    const bool by_one = divisor == 1 && parser->names == before.names;
    if (before.degrees > start->degrees && before.names > start->names && !by_one)
        parser->result->doubt =
            "the angle is divided by an angle, x / (y deg); write that, or leave out the deg";
    if (before.degrees > start->degrees || by_one || parser->scope->degrees_bind_tightly)
        return emit_degrees(parser, divisor_is_angle, divisor_axes) &&
               emit(parser, (Instruction){.code = OP_DIVIDE});
    if (before.names > start->names)
        parser->result->doubt = "x / y deg is read as (x / y) deg; write that, or x / (y deg)";
    return emit(parser, (Instruction){.code = OP_DIVIDE}) &&
           emit_degrees(parser, divisor_is_angle, parser->axes);
}

static bool product(Parser *parser)
{
    const Parser start = *parser;
    parser->axes = 0;
    bool read = signed_power(parser, true);
    while (read) {
        if (take_times(parser))
            read = multiply(parser, &start);
        else if (take(parser, "/"))
            read = divide(parser, &start);
        else
            break;
    }
    parser->axes |= start.axes;
    return read;
}

/* Raises `largest_bare` to the term's size, if it is a mere number. */
static bool term(Parser *parser, double *largest_bare)
{
    const Parser before = *parser;
    if (!product(parser)) return false;
    if (parser->names == before.names && parser->suffixes == before.suffixes)
        *largest_bare = fmax(*largest_bare, fabs(value_since(parser, before.length)));
    return true;
}

static bool sum(Parser *parser)
{
    const Parser start = *parser;
    double largest_bare = 0;
    if (!term(parser, &largest_bare)) return false;
    for (;;) {
        const bool space_before = parser->at[-1] == ' ';
        const bool plus = take(parser, "+");
        if (!plus && !take_minus(parser)) break;
        parser->result->may_be_list |= space_before && *parser->at != ' ';
        if (!term(parser, &largest_bare)) return false;
        emit(parser, (Instruction){.code = plus ? OP_ADD : OP_SUBTRACT});
    }
    /* Beside an axis in degrees, a small number may well be meant as radians. */
    if (parser->degrees > start.degrees && largest_bare > (parser->suffixes > start.suffixes ? 0 : 1))
        parser->result->doubt =
            "it adds degrees and a bare number, which is taken as radians; give each its deg";
    return true;
}
/* NOLINTEND(misc-no-recursion) */

bool expression_compile(Arena *arena, const char *text, const Scope *scope, Expression *expression, Phrase *why)
{
    static const Scope constants_only = {0};
    Parser parser = {.at = text, .scope = scope ? scope : &constants_only, .why = why, .result = expression};
    *expression = (Expression){0};
    const int longest = parser.scope->of_motion ? MAX_EQUATION_LENGTH : MAX_EXPRESSION_LENGTH;
    if (strlen(text) > (size_t)longest)
        return COMPLAIN(&parser, "it is too long; the limit is %d characters", longest);
    parser.instructions = TAKE(arena, Instruction, 2 * strlen(text));
    if (!parser.instructions) return COMPLAIN(&parser, "memory ran out");
    if (!sum(&parser)) return false;
    if (*parser.at) return unexpected(&parser, "an operator (numbers take no unit but deg)");
    if (!parser.axes) {
        parser.instructions[0] = (Instruction){.code = OP_NUMBER, .number = value_since(&parser, 0)};
        parser.length = 1;
    }
    expression->instructions = parser.instructions;
    expression->length = parser.length;
    expression->axes = parser.axes;
    expression->in_degrees = parser.degrees > 0;
    if (parser.has_degree_factor) expression->converted_axes |= parser.axes;
    return true;
}
