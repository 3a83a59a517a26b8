/* How library code reports: it never prints or exits. */
#pragma once
#include <stdbool.h>

/* The values are the program's exit codes. */
typedef enum { OUTCOME_DONE = 0, OUTCOME_FAILED = 1, OUTCOME_BAD_INPUT = 2, OUTCOME_STOPPED = 75 } Outcome;

typedef struct {
    Outcome outcome;
    char message[1024];
} Error;

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

void error_set(Error *error, Outcome outcome, const char *format, ...) PRINTF_LIKE(3);

/* These record the cause and are false, so that a caller can write `return FAIL(...)`. */
#define FAIL(error, ...) (error_set(error, OUTCOME_FAILED, __VA_ARGS__), false)
#define REFUSE(error, ...) (error_set(error, OUTCOME_BAD_INPUT, __VA_ARGS__), false)
#define OUT_OF_MEMORY(error) FAIL(error, "out of memory")

/* Receives what is worth telling the user but does not stop the work. */
typedef struct {
    void (*say)(void *context, const char *message);
    void *context;
} Listener;

void tell(const Listener *listener, const char *format, ...) PRINTF_LIKE(2);
