/* Sorts the words of a command line into options and operands. */
#include "base/basics.h"
#include "cli/cli.h"

static bool names(const Option *option, const char *word, size_t length)
{
    if (word[1] != '-') return option->letter == word[1];
    return strlen(option->name) == length - 2 && strncmp(word + 2, option->name, length - 2) == 0;
}

static bool refuse_unknown(const Command *command, const char *word, size_t length, Error *error)
{
    Phrase spelled[MAX_OPTIONS];
    const char *known[MAX_OPTIONS + 2] = {"--help"};
    for (int i = 0; command->options[i].name; i++) {
        spelled[i] = phrase("--%s", command->options[i].name);
        known[i + 1] = spelled[i].text;
    }
    const Phrase wrong = phrase("%.*s", (int)(word[1] == '-' ? length : strlen(word)), word);
    return REFUSE(error, "unknown option '%.60s' for %s; %s", wrong.text, command->name,
                  suggest(wrong.text, known).text);
}

/* Returns how many words the option took; 0 on failure. */
static int take_option(const Command *command, char **words, Arguments *arguments, Error *error)
{
    const char *word = words[0];
    const size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    int index = 0;
    while (command->options[index].name && !names(&command->options[index], word, length)) index++;
    const Option *option = &command->options[index];
    if (!option->name) return refuse_unknown(command, word, length, error);
    const char *attached = word[length] ? word + length + (word[length] == '=') : NULL;
    if (attached && !option->value) return REFUSE(error, "--%s takes no value; leave it out", option->name);
    const bool next_is_value = words[1] && strncmp(words[1], "--", 2) != 0;
    const bool next_is_number = next_is_value && *words[1] && !words[1][strspn(words[1], "-.0123456789")];
    const bool is_bare = !option->value || (option->may_be_bare && !attached && !next_is_number);
    if (!is_bare && !attached && !next_is_value)
        return REFUSE(error, "%s lacks its value; write %s %s", word, word, option->value);
    Words *given = &arguments->options[index];
    given->values[given->count++] = is_bare ? "" : attached ? attached : words[1];
    return !is_bare && !attached ? 2 : 1;
}

bool parse_arguments(const Command *command, int count, char **words, Arguments *arguments, Error *error)
{
    Text line = {0};
    text_add(&line, "pendsweep %s", command->name);
    for (int i = 0; i < count; i++) text_add(&line, " %s", words[i]);
    arguments->command_line = arena_copy(&arguments->arena, text_of(&line), MIN(line.length, 2000));
    text_free(&line);
    arguments->operands.values = TAKE(&arguments->arena, const char *, count + 1);
    for (int i = 0; i < MAX_OPTIONS; i++)
        arguments->options[i].values = TAKE(&arguments->arena, const char *, count);
    if (arguments->arena.failed) return OUT_OF_MEMORY(error);

    for (int i = 0; i < count && !same_text(words[i], "--"); i++) {
        arguments->wants_help |= same_text(words[i], "--help") || same_text(words[i], "-h");
        arguments->wants_version |= same_text(words[i], "--version");
    }
    bool options_ended = false;
    for (int i = 0, taken = 0; i < count; i += taken) {
        taken = 1;
        if (options_ended || words[i][0] != '-' || !words[i][1])
            arguments->operands.values[arguments->operands.count++] = words[i];
        else if (same_text(words[i], "--"))
            options_ended = true;
        else
            taken = take_option(command, words + i, arguments, error);
        if (!taken) return false;
    }
    const Words *operands = &arguments->operands;
    if (operands->count > command->most_operands)
        return REFUSE(error, "'%.200s' is one argument too many; write pendsweep %s %s",
                      operands->values[command->most_operands], command->name, command->operands);
    return operands->count >= command->least_operands ||
           REFUSE(error, "an argument is missing; write pendsweep %s %s", command->name, command->operands);
}
