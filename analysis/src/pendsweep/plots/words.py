"""The words and symbols that stand in a figure for the names in a map."""

import re

GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho - "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = {
    spelling: letter
    for number, name in enumerate(GREEK_NAMES.split())
    for spelling, letter in ((name, chr(0x3B1 + number)), (name.title(), chr(0x391 + number)))
}
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

WORDS = {
    "attractor_count": "number of attractors",
    "attractor_lyapunov": "Lyapunov exponent",
    "basin_fraction": "share of the starts",
    "basin_period": "period",
    "basin_regime": "regime",
    "body_tumbles": "tumbles",
    "critical_amplitude": "critical amplitude",
    "cycles": "drive periods",
    "efficiency": "share transferred",
    "err_max": "largest error",
    "err_rel": "relative error",
    "err_rms": "rms error",
    "err_scale": "largest displacement",
    "floquet_max": "largest Floquet multiplier",
    "fold_I": "torque I at the fold",
    "fold_count": "number of folds",
    "lyapunov": "Lyapunov exponent",
    "lyapunov_spectrum": "Lyapunov exponents",
    "mean_omega": "mean angular velocity ⟨ω⟩",
    "mode_floquet_max": "largest Floquet multiplier",
    "mode_frequency": "angular frequency",
    "omega": "angular velocity ω",
    "r_min": "shortest spring length",
    "rest_theta": "angle at rest",
    "return_share": "share on return",
    "separation_max": "largest θ₁ \N{MINUS SIGN} θ₂",
    "separation_mean": "mean θ₁ \N{MINUS SIGN} θ₂",
    "separation_min": "least θ₁ \N{MINUS SIGN} θ₂",
    "share_max": "largest share",
    "share_start": "share at the start",
    "stable_count": "number of stable states",
    "steady_count": "number of steady states",
    "t_half": "time to half the transfer",
    "t_return": "return time",
    "t_section": "time",
    "t_settle": "settling time",
    "t_transfer": "transfer time",
    "t_valid_abs": "time of validity",
    "t_valid_rel": "time of validity",
    "theta": "angle θ",
    "tol_abs": "its tolerance",
    "tol_rel": "its tolerance",
    "transfer_status": "transfer",
    "undecided_fraction": "share undecided",
}
PATTERNS = {
    r"(.+)_lin": "{}, linear model",
    r"(.+)_diff": "difference in {}",
    r"(.+)_dot": "d{}/dt",
    r"(.+)_rate": "⟨d{}/dt⟩",
    r"(.+)_mean": "mean {}",
    r"(.+)_std": "standard deviation of {}",
    r"(.+)_min": "least {}",
    r"(.+)_max": "greatest {}",
    r"(.+)_count": "number of values of {}",
    r"(.+)_amplitude": "amplitude of {}",
    r"(.+)_tumbles": "tumbles of {}",
    r"(.+)_threshold": "{} at the threshold",
    r"(?:basin|steady|event|branch)_(.+)": "{}",
    r"t_(.+)": "time to {}",
}


def symbol(name: str) -> str:
    """θ₂ for theta2. A name that is no symbol keeps its words."""
    parts = re.fullmatch(r"([A-Za-z]+)_?(\d*)", name)
    if not parts or (parts[1] not in GREEK and len(parts[1]) > 1):
        words = [GREEK.get(word, word) for word in name.split("_")]
        return ("" if all(len(word) == 1 for word in words) else " ").join(words)
    return GREEK.get(parts[1], parts[1]) + parts[2].translate(SUBSCRIPTS)


def in_words(name: str) -> str:
    if name in WORDS:
        return WORDS[name]
    if name == "growth_rate" or name.endswith("_fraction"):
        return symbol(name)
    for pattern, form in PATTERNS.items():
        if inner := re.fullmatch(pattern, name):
            return form.format(symbol(inner[1]) if "d{}" in form else in_words(inner[1]))
    return symbol(name)


def without_code_names(text: str) -> str:
    """For a meaning that a map gives, such as `time until err_rel reaches tol_rel`."""

    def replacement(found: re.Match[str]) -> str:
        name = found[0]
        if name in ("err_rel", "err_scale"):
            return f"the {WORDS[name]}"
        if "_" in name:
            return in_words(name)
        return symbol(name) if name.rstrip("0123456789") in GREEK else name

    for sign, words in {"==": "is", "!=": "is not", "<=": "≤", ">=": "≥"}.items():
        text = re.sub(rf"\s*{sign}\s*", f" {words} ", text)
    return re.sub(r"[A-Za-z]\w*", replacement, text)
