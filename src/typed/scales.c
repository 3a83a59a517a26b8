/* What to expect of a typed model's motion, from its Jacobian at the start and at `about`. */
#include "base/basics.h"
#include "typed/internal.h"

static const double SINGULAR_PIVOT = 1e-13;
/* Rough fits to the torque-driven pair; a poor guess costs only a second run. */
static const double RUNNING_TORQUE = 0.45; /* over the squared frequency */
static const double DECAYS_TO_FORGET = 10;

void run_at(const System *system, const Point *point, const Tape *tape, const double *state, double time,
            double *results)
{
    const double *const sources[SOURCE_COUNT] = {[FROM_PARAMETER] = point->values + system->parameter_slot[0],
                                                 [FROM_TIME] = &time,
                                                 [FROM_MOTION] = state,
                                                 [FROM_MOTION + 1] = state + system->size};
    tape_run(tape, sources, results);
}

void state_about(const System *system, const Point *point, double *state)
{
    memset(state, 0, sizeof(double) * 2 * (size_t)system->size);
    for (int i = 0; i < system->size; i++)
        state[place_of_coordinate(system, i)] = point->coefficient[ABOUT + i];
}

typedef struct {
    double frequency, decay;
} Spectrum;

/* The decay is the largest damping on the diagonal.  The frequency is the growth rate of the rest with all
 * signs made positive, which bounds its eigenvalues in any units.  Six iterations even out cycles of two and
 * three items. */
static Spectrum spectrum_of(const Typed *typed, const double *survey)
{
    enum { ITERATIONS = 6 };
    const int n = typed->size;
    const double *values = survey + SURVEY_HIGHEST + n;
    Spectrum spectrum = {0};
    const Element *elements = typed->elements;
    double sizes[MAX_SURVEY];
    for (int at = 0; at < typed->element_count; at++) {
        const bool damps = elements[at].column == n + elements[at].row;
        sizes[at] = damps ? 0 : fabs(values[at]);
        if (damps) spectrum.decay = MAX(spectrum.decay, fabs(values[at]));
    }
    double x[2][2 * MAX_COORDINATES];
    double growth = 1;
    for (int i = 0; i < n; i++) {
        x[0][i] = 1;
        x[0][n + i] = 1;
    }
    for (int iteration = 0; iteration < 2 * ITERATIONS; iteration++) {
        const double *old = x[iteration % 2];
        double *new = x[1 - iteration % 2];
        for (int i = 0; i < n; i++) {
            new[i] = i < typed->second_order ? old[n + i] : 0;
            new[n + i] = 0;
        }
        for (int at = 0; at < typed->element_count; at++)
            new[n + elements[at].row] += sizes[at] * old[elements[at].column];
        if ((iteration + 1) % ITERATIONS) continue;
        growth = 0;
        for (int i = 0; i < 2 * n; i++) growth += new[i];
        if (growth == 0) break;
        for (int i = 0; i < 2 * n; i++) new[i] /= growth;
    }
    spectrum.frequency = cbrt(sqrt(growth));
    return spectrum;
}

static bool is_finite(Spectrum spectrum) { return isfinite(spectrum.frequency + spectrum.decay); }

/* Coupled angles share their torques, so their mean counts most. */
static double running_torque(const Typed *typed, const double *accelerations)
{
    double sum = 0;
    double largest = 0;
    int count = 0;
    for (int i = 0; i < typed->second_order; i++) {
        if (!typed->turns[i] || !isfinite(accelerations[i])) continue;
        sum += accelerations[i];
        largest = MAX(largest, fabs(accelerations[i]));
        count++;
    }
    return count ? 0.85 * fabs(sum) / count + 0.15 * largest : 0;
}

/* A drive is looked at in several phases, and at the end, in case it grows. */
static void survey_anew(const System *system, Point *point)
{
    const Typed *typed = typed_of(system);
    double *p = point->coefficient;
    const double radian = p[DRIVE_RATE] > 0 ? 1 / p[DRIVE_RATE] : 1;
    const double times[] = {
        0, 0.8 * radian, 1.6 * radian, 3.1 * radian, 4.7 * radian, fmax(point->duration, 0)};
    double state[2 * MAX_COORDINATES];
    double survey[MAX_SURVEY];
    double rate = 0;
    state_about(system, point, state);
    for (int i = 0; i < (typed->linear_is_driven ? COUNT_OF(times) : 1); i++) {
        run_at(system, point, &typed->survey, state, times[i], survey);
        const Spectrum spectrum = spectrum_of(typed, survey);
        rate = MAX(rate, spectrum.frequency + spectrum.decay); /* NaN if this is */
        if (i > 0) continue;
        p[FREQUENCY_AT_ABOUT] = spectrum.frequency;
        p[DECAY_AT_ABOUT] = spectrum.decay;
        p[TORQUE_AT_ABOUT] = running_torque(typed, survey + SURVEY_HIGHEST);
    }
    p[LINEAR_RATE] = rate + p[DRIVE_RATE];
}

/* Neighbours on a grid often differ only in their start, and then share this survey. */
void survey_about(const System *system, Point *point)
{
    static _Thread_local struct {
        uint64_t model;
        double duration, parameters[MAX_PARAMETERS], findings[ABOUT - LINEAR_RATE];
    } last;
    const Typed *typed = typed_of(system);
    const double *parameters = point->values + system->parameter_slot[0];
    const size_t bytes = sizeof(double) * (size_t)typed->parameter_count;
    double *findings = point->coefficient + LINEAR_RATE;
    const bool same_duration = !typed->linear_is_driven || last.duration == point->duration;
    if (last.model == typed->serial && same_duration && memcmp(last.parameters, parameters, bytes) == 0) {
        memcpy(findings, last.findings, sizeof last.findings);
        return;
    }
    survey_anew(system, point);
    last.model = typed->serial;
    last.duration = point->duration;
    memcpy(last.parameters, parameters, bytes);
    memcpy(last.findings, findings, sizeof last.findings);
}

/* A bounded Jacobian takes the larger of the two.  Another may be extreme in either place, and never again;
 * what the motion meets of it counts as sharpness. */
static Spectrum lasting_spectrum(const Typed *typed, Spectrum at_start, Spectrum at_about)
{
    if (!is_finite(at_about)) return is_finite(at_start) ? at_start : (Spectrum){0};
    if (!is_finite(at_start)) return at_about;
    if (typed->has_bounded_jacobian)
        return (Spectrum){.frequency = MAX(at_start.frequency, at_about.frequency),
                          .decay = MAX(at_start.decay, at_about.decay)};
    if (typed->measures_linear) return at_about;
    /* A linkage is softer where it is bent, but soon swings through straight. */
    const double most_stiffening = 3;
    if (typed->has_moving_mass) at_start.frequency *= most_stiffening;
    return (Spectrum){.frequency = MIN(at_start.frequency, at_about.frequency),
                      .decay = MIN(at_start.decay, at_about.decay)};
}

Scales typed_scales(const System *system, const Point *point)
{
    const Typed *typed = typed_of(system);
    const int n = typed->size;
    const double duration = point->duration > 0 ? point->duration : 1;
    const double drive = point->coefficient[DRIVE_RATE];
    double at_start[MAX_SURVEY];
    run_at(system, point, &typed->survey, point->start, 0, at_start);
    const Spectrum at_about = {.frequency = point->coefficient[FREQUENCY_AT_ABOUT],
                               .decay = point->coefficient[DECAY_AT_ABOUT]};
    const Spectrum spectrum = lasting_spectrum(typed, spectrum_of(typed, at_start), at_about);
    Scales scales = {.frequency = fmax(fmax(spectrum.frequency, drive), 1 / duration),
                     .decay = spectrum.decay,
                     .sharpness = isfinite(at_start[SURVEY_SHARPNESS]) ? at_start[SURVEY_SHARPNESS] : 0,
                     .order_limit = typed->order_limit,
                     .has_features = typed->function[FORESIGHT].count > 0,
                     .is_singular = !(at_start[SURVEY_PIVOT] > SINGULAR_PIVOT),
                     .has_harmonics = typed->has_harmonics || typed->has_moving_mass};

    /* A coordinate gathers the speed that its first acceleration gives in a radian of the fastest swing. */
    const double radian = 1 / fmax(fmax(spectrum.frequency, scales.sharpness), 1 / duration);
    for (int i = 0; i < n; i++) {
        const double highest = at_start[SURVEY_HIGHEST + i];
        const double speed = i < typed->second_order
                                 ? sqrt(square(point->start[n + i]) + square(highest * radian))
                                 : fabs(highest);
        scales.is_singular |= !isfinite(highest);
        scales.amplitude = fmax(scales.amplitude, typed->turns[i] ? MIN(speed, 2 * scales.frequency) : speed);
        if (typed->turns[i]) scales.sharpness = fmax(scales.sharpness, speed);
        scales.has_harmonics |= typed->turns[i] && drive > 0;
    }

    /* Angles whose torque is a fair part of their stiffness may run, as fast as the damping or a drive allows.
     * Damping then leaves only a small swing about that motion, but never heals an error of its phase. */
    const double torque = point->coefficient[TORQUE_AT_ABOUT];
    const bool may_run = torque > RUNNING_TORQUE * square(spectrum.frequency);
    const double settling = 1 / fmax(fmax(spectrum.decay, drive), 1 / duration);
    if (may_run)
        scales.sharpness = fmax(scales.sharpness, torque * settling + (drive > 0 ? 0 : spectrum.frequency));
    if (may_run && drive == 0 && spectrum.decay * duration > DECAYS_TO_FORGET)
        scales.amplitude = MIN(scales.amplitude, 0.8 * scales.frequency);
    /* The inverse of a mass that moves has strong harmonics, and a drive beats with the motion.  The factors
     * are rough fits to the double and the driven pendulum. */
    const double swing = scales.amplitude / scales.frequency;
    scales.overtone = typed->has_moving_mass ? MIN(1.05 + 90 * swing * swing * swing, 3.2)
                      : drive > 0            ? 1.4
                                             : 1;
    /* A large swing under a drive passes near saddles, where a few steps make most of its error. */
    if (typed->has_moving_mass)
        scales.erratic = MIN(0.8 * square(MAX(10 * swing - 0.3, 1.1)), 5);
    else if (drive > 0 && scales.has_harmonics)
        scales.erratic = 3;
    const double damping = point->coefficient[DAMPING];
    scales.memory = damping > 0 && !may_run ? MIN(duration, DECAYS_TO_FORGET / damping) : duration;
    if (scales.is_singular) return (Scales){.frequency = 1 / duration, .is_singular = true};
    return scales;
}
