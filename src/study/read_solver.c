/* Reads the words of `solver`.  Its step and tolerance, which axes may move, are read with the other settings.
 */
#include "base/basics.h"
#include "study/reader.h"

static bool read_control(Reader *reader, const Node *solver)
{
    enum { GLOBAL, LOCAL };
    static const char *const controls[] = {[GLOBAL] = "global", [LOCAL] = "local", NULL};
    const Node *node = node_child(solver, "control");
    if (!node) return true;
    const int control = read_word(node, "control", controls, reader->error);
    if (control < 0) return false;
    reader->study->local_control = control == LOCAL;
    if (!node_child(solver, "step")) return true;
    if (control == LOCAL)
        return REFUSE_AT(node, reader->error,
                         "control: local chooses its own steps; give a tolerance in place of step");
    warn_at(reader, node, "control has no effect, since the step is given");
    return true;
}

static bool read_method(Reader *reader, const Node *solver)
{
    Study *study = reader->study;
    const Node *node = node_child(solver, "method");
    study->method = default_method(study);
    if (!node) return true;
    const char *names[MAX_LISTED_METHODS + 2] = {0};
    int count = 0;
    for (; methods[count]; count++) names[count] = methods[count]->name;
    names[count] = "fastest";
    const int index = read_word(node, "method", names, reader->error);
    if (index < 0) return false;
    study->method = methods[index];
    if (!study->local_control || !study->method || study->method == &dop853) return true;
    return REFUSE_AT(node, reader->error,
                     "%s has no estimate of its local error; with control: local, use method fastest or dop853",
                     study->method->name);
}

static bool read_verify(Reader *reader, const Node *solver)
{
    static const char *const no_and_yes[] = {"false", "true", "no", "yes", "off", "on", NULL};
    const Node *node = node_child(solver, "verify");
    if (!node) return true;
    const int answer = node->kind == NODE_TEXT ? index_of_word(node->text, no_and_yes) : -1;
    reader->study->verify = answer % 2 == 1;
    return answer >= 0 || REFUSE_AT(node, reader->error, "verify must be true or false");
}

bool read_solver(Reader *reader)
{
    const Node *solver = node_child(reader->root, "solver");
    return read_control(reader, solver) && read_method(reader, solver) && read_verify(reader, solver);
}

bool study_gives_step(const Study *study)
{
    const int slot = study->solver_slot[SOLVER_STEP];
    const Formula *formula = study->formulas;
    while (formula && formula->slot != slot) formula = formula->next;
    return formula || !isnan(study->constants[slot]);
}

bool measure_reads_method(const Study *study, const Measure *measure)
{
    if (measure->controls_locally) return study_gives_step(study);
    return !measure->ignores || index_of("method", measure->ignores) < 0;
}

bool study_settles_only(const Study *study)
{
    bool settles = false;
    for (int i = 0; i < study->measure_count; i++) {
        if (measure_reads_method(study, study->measures[i].measure)) return false;
        settles |= study->measures[i].measure->controls_locally;
    }
    return settles;
}
