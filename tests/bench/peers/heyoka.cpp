// heyoka's Taylor integrator on batches of eight points. The setting is its tolerance. The first repeat
// includes the just-in-time compilation, so the best of several leaves that out.
#include "equations.h"
#include "timing.h"
#include <algorithm>
#include <heyoka/heyoka.hpp>

namespace hy = heyoka;
using Integrator = hy::taylor_adaptive_batch<double>;
using Equations = std::vector<std::pair<hy::expression, hy::expression>>;

#ifdef FINAL_STATE_ONLY
constexpr bool TRACKS_LINEAR_ERROR = false;
#else
constexpr bool TRACKS_LINEAR_ERROR = WORKLOAD == CHAIN;
#endif
constexpr int BATCH = 8;
constexpr int MOST_TERMS = 32;
typedef double Lanes __attribute__((vector_size(BATCH * sizeof(double)), aligned(8)));

// The linear chain's modes. Advancing them here is much faster than adding their equations to heyoka's.
struct Modes {
    Lanes size[3], rate[3], stiffness[3];
};

static Equations chain_equations()
{
    auto [a, b, c, va, vb, vc] = hy::make_vars("a", "b", "c", "va", "vb", "vc");
    auto left = hy::par[0] * hy::sin(a - b), right = hy::par[0] * hy::sin(b - c);
    return {{a, va},
            {b, vb},
            {c, vc},
            {va, -CHAIN_GRAVITY * hy::sin(a) - left},
            {vb, -CHAIN_GRAVITY * hy::sin(b) + left - right},
            {vc, -CHAIN_GRAVITY * hy::sin(c) + right}};
}

static Equations pair_equations()
{
    auto [a, b, va, vb] = hy::make_vars("a", "b", "va", "vb");
    auto spring = PAIR_COUPLING * (a - b);
    return {{a, va},
            {b, vb},
            {va, hy::par[0] - PAIR_DAMPING * va - hy::sin(a) - spring},
            {vb, hy::par[1] - PAIR_DAMPING * vb - hy::sin(b) + spring}};
}

// Solved for the accelerations by hand, which suits heyoka best.
static Equations double_equations()
{
    auto [a, b, va, vb] = hy::make_vars("a", "b", "va", "vb");
    auto sine = hy::sin(a - b), cosine = hy::cos(a - b), inverse = 1.0 / (2.0 - cosine * cosine);
    auto upper = -sine * (vb * vb) - 2 * DOUBLE_GRAVITY * hy::sin(a);
    auto lower = sine * (va * va) - DOUBLE_GRAVITY * hy::sin(b);
    return {{a, va},
            {b, vb},
            {va, (upper - cosine * lower) * inverse},
            {vb, (2.0 * lower - cosine * upper) * inverse}};
}

static Equations driven_equations()
{
    auto [a, va] = hy::make_vars("a", "va");
    return {{a, va}, {va, hy::par[0] * hy::cos(hy::par[1] * hy::time) - DRIVEN_DAMPING * va - hy::sin(a)}};
}

static Integrator compile(double tolerance)
{
    Equations equations = WORKLOAD == CHAIN    ? chain_equations()
                          : WORKLOAD == PAIR   ? pair_equations()
                          : WORKLOAD == DOUBLE ? double_equations()
                                               : driven_equations();
    return Integrator(equations, std::vector<double>(equations.size() * BATCH), BATCH, hy::kw::tol = tolerance,
                      hy::kw::force_avx512 = true, hy::kw::fast_math = true);
}

static void load_batch(Integrator &integrator, int first)
{
    double *state = integrator.get_state_data(), *parameters = integrator.get_pars_data();
    integrator.set_time(0.0);
    for (int lane = 0; lane < BATCH; lane++) {
        Point point = grid_point(first + lane);
        double start[STATE_SIZE];
        set_start(point, start);
        for (int i = 0; i < STATE_SIZE; i++) state[i * BATCH + lane] = start[i];
        if (WORKLOAD == CHAIN) parameters[lane] = point.second / 4;
        if (WORKLOAD != PAIR && WORKLOAD != DRIVEN) continue;
        parameters[lane] = point.first;
        parameters[BATCH + lane] = point.second;
    }
}

static Modes start_modes(int first)
{
    Modes modes = {};
    for (int mode = 0; mode < 3; mode++)
        for (int lane = 0; lane < BATCH; lane++) {
            modes.size[mode][lane] = mode_amplitude(grid_point(first + lane), mode);
            modes.stiffness[mode][lane] = mode_stiffness(grid_point(first + lane), mode);
        }
    return modes;
}

// Gives the modes' Taylor coefficients at the start of a step, and moves the modes to its end.
static void advance_modes(Modes &modes, int order, Lanes step, Lanes (*terms)[3])
{
    for (int mode = 0; mode < 3; mode++) terms[0][mode] = modes.size[mode], terms[1][mode] = modes.rate[mode];
    for (int k = 2; k <= order; k++) {
        const double factor = -1.0 / (k * (k - 1));
        for (int mode = 0; mode < 3; mode++)
            terms[k][mode] = factor * modes.stiffness[mode] * terms[k - 2][mode];
    }
    for (int mode = 0; mode < 3; mode++) {
        Lanes size = terms[order][mode], rate = {};
        for (int k = order - 1; k >= 0; k--) {
            rate = rate * step + size;
            size = size * step + terms[k][mode];
        }
        modes.size[mode] = size;
        modes.rate[mode] = rate;
    }
}

static Lanes larger_size(Lanes largest, Lanes value)
{
    value = value < 0 ? -value : value;
    return value > largest ? value : largest;
}

// Samples the Taylor polynomial of the linear model's error over the last step, three times at once to keep
// the pipelines full. This is faster than the library's own propagate_grid.
static Lanes track_step(const Integrator &integrator, const std::vector<double> &from, Modes &modes,
                        Lanes error)
{
    const int order = integrator.get_order();
    const double *coefficients = integrator.get_tc().data(), *steps = integrator.get_last_h().data();
    Lanes difference[MOST_TERMS][3], step = *(const Lanes *)steps, first_offset;
    Lanes linear[MOST_TERMS][3];
    advance_modes(modes, order, step, linear);
    for (int k = 0; k <= order; k++) {
        auto term = [&](int row) { return *(const Lanes *)&coefficients[(row * (order + 1) + k) * BATCH]; };
        difference[k][0] = term(0) - (linear[k][0] - linear[k][1] + linear[k][2]);
        difference[k][1] = term(1) - (linear[k][0] - 2 * linear[k][2]);
        difference[k][2] = term(2) - (linear[k][0] + linear[k][1] + linear[k][2]);
    }
    for (int lane = 0; lane < BATCH; lane++)
        first_offset[lane] = __builtin_floor(from[lane] / SAMPLE_INTERVAL + 1) * SAMPLE_INTERVAL - from[lane];
    const int samples = *std::max_element(steps, steps + BATCH) / SAMPLE_INTERVAL + 1;
    for (int sample = 0; sample < samples; sample += 3) {
        Lanes offset[3], value[3][3];
        for (int i = 0; i < 3; i++) {
            offset[i] = first_offset + (sample + i) * SAMPLE_INTERVAL;
            for (int body = 0; body < 3; body++) value[i][body] = difference[order][body];
        }
        for (int k = order - 1; k >= 0; k--)
            for (int i = 0; i < 3; i++)
                for (int body = 0; body < 3; body++)
                    value[i][body] = value[i][body] * offset[i] + difference[k][body];
        for (int i = 0; i < 3; i++) {
            Lanes largest = larger_size(larger_size(larger_size(error, value[i][0]), value[i][1]), value[i][2]);
            error = offset[i] <= step + 1e-12 ? largest : error;
        }
    }
    return error;
}

static Lanes propagate_with_linear_error(Integrator &integrator, Modes modes)
{
    static std::vector<double> from(BATCH), remaining(BATCH);
    Lanes error = {};
    for (;;) {
        from = integrator.get_time();
        if (*std::min_element(from.begin(), from.end()) > DURATION - 1e-13) return error;
        for (int lane = 0; lane < BATCH; lane++) remaining[lane] = DURATION - from[lane];
        integrator.step(remaining, true);
        error = track_step(integrator, from, modes, error);
    }
}

static void sweep(double tolerance, Result *results)
{
    static Integrator integrator = compile(tolerance);
    for (int first = 0; first < POINTS; first += BATCH) {
        Lanes error = {};
        load_batch(integrator, first);
        if (TRACKS_LINEAR_ERROR)
            error = propagate_with_linear_error(integrator, start_modes(first));
        else
            integrator.propagate_until(DURATION);
        for (int lane = 0; lane < BATCH; lane++) {
            Result &result = results[first + lane];
            for (int i = 0; i < STATE_SIZE; i++)
                result.state[i] = integrator.get_state_data()[i * BATCH + lane];
            result.linear_error = error[lane];
        }
    }
}

int main(int argc, char **argv) { return time_sweep(argc, argv, sweep); }
