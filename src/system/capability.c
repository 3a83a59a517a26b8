/* The capabilities in the words of a message. */
#include "system/capability.h"
#include "base/basics.h"

static const struct {
    Capability capability;
    const char *words;
} names[] = {
    {HAS_LINEAR_MODEL, "a linear model"},
    {HAS_NORMAL_MODES,
     "normal modes (from `kinetic`, quadratic in the rates, and `potential`, both without t)"},
    {HAS_BODY_SHARES, "energy shares of its bodies"},
    {HAS_MODE_SHARES, "energy shares of its modes"},
    {HAS_SWING_ANGLES, "`angles`, or one angle from hanging for each body"},
    {IS_REVERSIBLE, "reversible motion of its bodies"},
    {HAS_ELASTIC_RODS, "elastic rods"},
    {HAS_PAIR_THEORY, "the theory of two torque-driven pendulums"},
    {HAS_ENERGY, "an energy"},
    {HAS_NAMED_COORDINATES, "equations of your own"},
    {HAS_PART_SHARES, "`parts`"},
    {HAS_JACOBIAN, "the Jacobian of a model of your own"},
    {HAS_PLAIN_STATE, "the chain or equations of your own"},
    {HAS_SPRING_LAWS, "a choice of spring laws"},
};

Phrase name_capabilities(Capabilities set)
{
    Phrase all = {{0}};
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (!(set & names[i].capability)) continue;
        all = phrase("%s%s%s", all.text, *all.text ? " and " : "", names[i].words);
        set &= ~names[i].capability;
    }
    assert(!set && "every capability has its words");
    return all;
}
