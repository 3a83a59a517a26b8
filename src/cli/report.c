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

const Listener to_terminal = {.say = warn};

/* A message that starts with file:line stands alone, as editors expect. */
void print_error(const Error *error)
{
    static bool printed; /* a command has one error */
    if (printed) return;
    printed = true;
    const char *colon = strchr(error->message, ':');
    const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    end_progress();
    fprintf(stderr, "%s%s\n", digits && colon[1 + digits] == ':' ? "" : "pendsweep: ", error->message);
}

static Phrase describe_team(const Progress *progress)
{
    const int relayed = progress->relayed_ranks;
    return phrase("on %d rank%s with %d thread%s%s", progress->ranks, progress->ranks > 1 ? "s" : "",
                  progress->threads, progress->threads > 1 ? "s" : "",
                  relayed ? phrase(" (the data of %d go through rank 0)", relayed).text : "");
}

/* Checking and compressing are worth a line only where they take a while. */
static void announce_stage(const Progress *progress)
{
    const bool large = progress->total > 1000000;
    const long long resumed = progress->resumed;
    end_progress();
    if (progress->stage == STAGE_CHECKING && large) fputs("checking the saved tiles\n", stderr);
    if (progress->stage == STAGE_COMPUTING)
        fprintf(stderr, "computing %lld %s%s %s%s\n", (long long)progress->total - resumed, progress->thing,
                progress->total - resumed == 1 ? "" : "s", describe_team(progress).text,
                progress->reused ? phrase("; %lld are %s", resumed,
                                          resumed > progress->reused ? "copied or already saved" : "copied")
                                       .text
                : resumed ? phrase("; resuming, with %lld already saved", resumed).text
                          : "");
    if (progress->stage == STAGE_COMPRESSING && (large || progress->finish_resumed > 0))
        fprintf(stderr, "compressing the map %s%s\n", describe_team(progress).text,
                progress->finish_resumed > 0
                    ? phrase("; going on from %.0f %%", floor(100 * progress->finish_resumed)).text
                    : "");
}

static void print_share(const Progress *progress, bool terminal)
{
    enum { WIDTH = 24 };
    const bool computing = progress->stage == STAGE_COMPUTING;
    const int64_t done = points_done(progress->counts);
    const double share = computing ? (double)done / (double)progress->total : progress->finish_share;
    const double before =
        computing ? (double)progress->resumed / (double)progress->total : progress->finish_resumed;
    const Phrase left = share > before ? readable_time(progress->stage_seconds * (1 - share) / (share - before))
                                       : phrase("unknown time");
    const Phrase what =
        computing ? phrase(", %lld of %lld %ss", (long long)done, (long long)progress->total, progress->thing)
                  : phrase(" compressed");
    if (terminal) fprintf(stderr, "\r[%-*.*s] ", WIDTH, (int)(share * WIDTH), "########################");
    fprintf(stderr, "%.1f %%%s, %s remaining%s", 100 * share, what.text, left.text, terminal ? "\033[K" : "\n");
    bar_is_showing = terminal;
}

void show_progress(void *context, const Progress *progress)
{
    ProgressLine *line = context;
    const double elapsed = progress->stage_seconds;
    if (!line->announced[progress->stage]) {
        announce_stage(progress);
        line->announced[progress->stage] = true;
        line->next_time = isatty(STDERR_FILENO) ? 0.2 : progress->stage == STAGE_COMPUTING ? 2.5 : 1;
    }
    if (elapsed < line->next_time || progress->stage == STAGE_CHECKING) return;
    const bool terminal = isatty(STDERR_FILENO);
    line->next_time = elapsed + (terminal ? 0.2 : clamp(elapsed, 1, 300));
    print_share(progress, terminal);
}

Phrase describe_failures(const int64_t *counts)
{
    const int64_t failed = points_done(counts) - counts[STATUS_OK];
    Phrase text = phrase("%lld failed", (long long)failed);
    const char *separator = " (";
    for (int status = STATUS_OK + 1; status < STATUS_COUNT; status++)
        if (counts[status]) {
            text = phrase("%s%s%lld %s", text.text, separator, (long long)counts[status], status_names[status]);
            separator = ", ";
        }
    return failed ? phrase("%s)", text.text) : text;
}
