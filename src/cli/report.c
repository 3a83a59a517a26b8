/* All that goes to standard error: warnings, errors and progress. */
#include "cli/cli.h"
#include <stdio.h>
#include <unistd.h>

static bool bar_is_showing;

void end_progress(void)
{
    if (bar_is_showing) fputs("\r\033[K", stderr);
    bar_is_showing = false;
}

static void warn(void *context, const char *message)
{
    (void)context;
    end_progress();
    fprintf(stderr, "pendsweep: warning: %s\n", message);
}

const Listener to_terminal = {warn};

/* A message that starts with file:line stands alone, as editors expect. */
void print_error(const Error *error)
{
    const char *colon = strchr(error->message, ':');
    const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    end_progress();
    fprintf(stderr, "%s%s\n", digits && colon[1 + digits] == ':' ? "" : "pendsweep: ", error->message);
}

void show_progress(void *context, const Progress *progress)
{
    enum { WIDTH = 24 };
    double *next_time = context;
    const double elapsed = progress->computing_seconds;
    const int64_t done = points_done(progress->counts);
    const bool terminal = isatty(STDERR_FILENO);
    if (progress->stage == RUN_COMPRESSING) {
        end_progress();
        if (progress->total > 1000000) fputs("all points are saved; compressing the map\n", stderr);
        return;
    }
    if (*next_time == 0) {
        fprintf(stderr, "computing %lld points on %d rank%s with %d thread%s",
                (long long)(progress->total - progress->resumed), progress->ranks,
                progress->ranks > 1 ? "s" : "", progress->threads, progress->threads > 1 ? "s" : "");
        fputs(progress->resumed
                  ? phrase("; resuming, with %lld already saved\n", (long long)progress->resumed).text
                  : "\n",
              stderr);
        *next_time = terminal ? 0.2 : 2;
    }
    if (elapsed < *next_time) return;
    *next_time = elapsed + (terminal ? 0.2 : clamp(elapsed, 2, 300));
    const double share = (double)done / (double)progress->total, fresh = (double)(done - progress->resumed);
    const Phrase left =
        fresh > 0 ? readable_time(elapsed * (double)(progress->total - done) / fresh) : phrase("unknown time");
    if (terminal) fprintf(stderr, "\r[%-*.*s] ", WIDTH, (int)(share * WIDTH), "########################");
    fprintf(stderr, "%.1f %%, %lld of %lld points, %s remaining%s", 100 * share, (long long)done,
            (long long)progress->total, left.text, terminal ? "\033[K" : "\n");
    bar_is_showing = terminal;
}

Phrase describe_failures(const int64_t *counts)
{
    const int64_t failed = points_done(counts) - counts[STATUS_OK];
    Phrase text = phrase("%lld failed", (long long)failed);
    const char *separator = " (";
    for (int status = STATUS_OK + 1; status < STATUS_COUNT; status++)
        if (counts[status])
            text = phrase("%s%s%lld %s", text.text, separator, (long long)counts[status], status_names[status]),
            separator = ", ";
    return failed ? phrase("%s)", text.text) : text;
}
