#include "base/basics.h"
#include "study/reader.h"
#include <ctype.h>
#include <stdlib.h>

enum { BASE_UNITS = 3 }; /* kg, m, s */

static const struct {
    const char *name;
    int powers[BASE_UNITS];
} known[] = {
    {"kg", {1, 0, 0}},  {"m", {0, 1, 0}},      {"s", {0, 0, 1}},       {"N", {1, 1, -2}},
    {"Nm", {1, 2, -2}}, {"Nms", {1, 2, -1}},   {"rad", {0, 0, 0}},     {"1", {0, 0, 0}},
    {"sec", {0, 0, 1}}, {"second", {0, 0, 1}}, {"seconds", {0, 0, 1}},
};

static bool read_units(const char *at, int *powers)
{
    for (at += strspn(at, " .*"); *at; at += strspn(at, " .*")) {
        const int sign = *at == '/' ? -1 : 1;
        at += strspn(at, "/ ");
        size_t length = *at == '1';
        while (isalpha((unsigned char)at[length])) length++;
        int unit = 0;
        while (unit < COUNT_OF(known) &&
               !(strlen(known[unit].name) == length && strncmp(at, known[unit].name, length) == 0))
            unit++;
        if (unit == COUNT_OF(known)) return false;
        at += length + (at[length] == '^');
        long power = 1;
        if (isdigit((unsigned char)at[*at == '-'])) {
            char *end = NULL;
            power = strtol(at, &end, 10), at = end;
        }
        if (power > 9 || power < -9) return false;
        for (int i = 0; i < BASE_UNITS; i++) powers[i] += sign * (int)power * known[unit].powers[i];
    }
    return true;
}

bool same_units(const char *a, const char *b)
{
    int first[BASE_UNITS] = {0}, second[BASE_UNITS] = {0};
    return read_units(a, first) && read_units(b, second) && memcmp(first, second, sizeof first) == 0;
}
