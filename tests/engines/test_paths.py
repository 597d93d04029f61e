"""Published paths, hard cases, and what each method adds to its knots."""

import itertools
import json

import numpy as np
import pytest

import compopt_gui as co
from compopt_gui import api, problems
from compopt_gui.contract.errors import Cancelled, InputError
from compopt_gui.engines.paths import tracer
from compopt_gui.engines.paths.check import check
from compopt_gui.engines.paths.route import Route, blend
from compopt_gui.engines.paths.svm import SvmPath
from compopt_gui.engines.qp.general import GeneralProgram

RNG = np.random.default_rng


@pytest.fixture(scope="module")
def answers(data):
    return json.loads((data / "paths" / "answers.json").read_text())


def solve(data, **parameters):
    return co.solve("paths", data, **parameters).result


def example(name, **values):
    return co.example("paths", name, **values)


def assert_valid(run):
    verdict = check(run.instance, run.job.parameters, run.result)
    assert verdict.valid, verdict.reason


@pytest.mark.parametrize(("name", "unit"), [("prostate", 1), ("diabetes_efron", 442**0.5)])
def test_the_published_lasso_paths(data, answers, name, unit):
    run, wanted = co.solve("paths", data / "paths" / f"{name}.data"), answers[name]
    result, scales = run.result, run.instance.features.std(axis=0) * unit
    events = [("+" if new else "-") + result["names"][item] for _, item, new in result["changes"]]
    assert events == wanted["events"]
    assert result["knots"] / unit == pytest.approx(wanted["lambda_knots"], rel=1e-6)
    assert result["norms"] * unit == pytest.approx(wanted["t_knots"], rel=1e-6)
    assert np.allclose(result["solutions"] * scales, wanted["coef_at_knots"], atol=1e-5)
    at = np.interp(0.44 * result["norms"][-1], result["norms"], result["knots"])
    found = solve(data / "paths" / f"{name}.data", at=at)["solution"]
    assert found * scales == pytest.approx(wanted["coef_at_s_0_44"], abs=1e-5)


def test_huber_on_stack_loss(data, answers):
    path, wanted = data / "paths" / "stackloss.csv", answers["stackloss"]
    for gamma in (0.5, 1, 2, 4, 8):
        result, known = solve(path, method="huber", at=gamma), wanted[f"gamma={gamma}"]
        assert result["objective"] == pytest.approx(known["objective"], rel=1e-6)
        assert [result["intercept"], *result["solution"]] == pytest.approx(known["x"], abs=1e-4)
    ends = np.column_stack([result["intercepts"], result["solutions"]])[[0, -1]]
    assert np.allclose(ends, [wanted["LS"]["x"], wanted["L1"]["x"]], atol=1e-5)
    assert result["knots"][0] == pytest.approx(wanted["LS"]["first_knot_gamma"], rel=1e-6)
    assert result["absolute_residuals"][-1] == pytest.approx(wanted["L1"]["objective"], rel=1e-6)


@pytest.mark.parametrize("rows", [3, 40])
def test_huber_fits_nothing_to_the_rounding_of_columns_far_from_zero(rows):
    x, y = RNG(0).normal(size=(rows, 3)), RNG(1).normal(size=rows)
    x = np.column_stack([x, x[:, 0] - x[:, 1]])
    near, far = (solve((x + shift, y), method="huber", at=0.3) for shift in (0, 1e7))
    assert far["objective"] == pytest.approx(near["objective"], abs=1e-6)
    assert np.allclose(far["solution"], near["solution"], atol=1e-5)


@pytest.mark.parametrize("t", [0.1, 0.3, 0.6, 1, 1.5])
def test_the_extended_lasso_on_linnerud(data, answers, t):
    run = co.solve("paths", data / "paths" / "linnerud.csv", target="Weight,Waist,Pulse", at=t)
    table, known = run.instance, answers["linnerud"][f"t={t}"]
    scales = table.features.std(axis=0)[:, None] / table.targets.std(axis=0)
    assert run.result["objective"] == pytest.approx(known["objective"], rel=1e-6)
    assert np.allclose(run.result["solution"].reshape(3, 3) * scales, known["W"], atol=1e-4)


@pytest.mark.parametrize("name", ["CLA_Data.csv", *(f"port{n}.txt" for n in range(1, 6))])
def test_the_published_turning_points_and_frontiers(data, answers, name):
    result, wanted = solve(data / "paths" / name), answers[name.partition(".")[0]]
    assert len(result["knots"]) == wanted["distinct_portfolios"]
    for ours, theirs in (("knots", "gamma"), ("returns", "ret"), ("variances", "variance")):
        assert result[ours] == pytest.approx(wanted[theirs][1:], rel=1e-5, abs=1e-9)
    if "weights" in wanted:
        assert np.allclose(result["solutions"], wanted["weights"][1:], atol=1e-6)
        return
    returns, variances = np.loadtxt(data / "paths" / name.replace("port", "portef")).T
    gammas = np.interp(returns, result["returns"][::-1], result["knots"][::-1])
    ours = 2 * (Route.of(result).objective(gammas) + gammas * returns)
    assert ours == pytest.approx(variances, abs=2e-8)


def test_a_libsvm_file_gives_the_svm_s_path(cases):
    result = solve(cases / "svm" / "smo_unscaled.libsvm", kernel="linear", standardize=False, at=1)
    assert [*result["weights"], result["bias"]] == pytest.approx([0, 0.0002, -1], abs=1e-6)


def test_tied_variables_enter_together(cases):
    result = solve(cases / "paths" / "lasso_tie.csv", intercept=False, standardize=False)
    assert result["knots"].tolist() == [2, 1, 0]
    assert result["solutions"].tolist() == [[0, 0, 0], [1, 1, 0], [2, 2, 1]]


def test_a_singular_covariance(cases):
    assert solve(cases / "paths" / "cla_singular.json")["variances"][-1] == pytest.approx(0.8)


def test_a_variable_leaves_and_returns_in_the_diabetes_example():
    run = co.solve("paths", example("diabetes"))
    told = [run.sentence(run.frame(step)) for step in (0, 10, 11)]
    assert "bmi enters with a positive sign" in told[0]
    assert "hdl shrinks to zero and leaves" in told[1]
    assert "hdl enters" in told[2]
    assert run.steps == 12


HARD = {
    "500 ties": ((np.eye(500), np.ones(500)), {"intercept": False}),
    "steps": ((np.tril(np.ones((150, 150))), RNG(0).integers(0, 3, 150)), {}),
    "spectra": ((RNG(1).normal(size=(30, 500)).cumsum(1).cumsum(1), RNG(2).normal(size=30)), {}),
    "constant target": ((RNG(0).normal(size=(9, 2)), np.ones(9)), {}),
    "one row": (([[1.0]], [2.0]), {"method": "huber"}),
    "exact fit": ((np.arange(9), 2 * np.arange(9)), {"method": "huber"}),
    "whole numbers": (
        (RNG(0).integers(0, 3, (600, 3)), RNG(1).integers(0, 3, 600)),
        {"method": "huber"},
    ),
    "repeated points": (
        (RNG(0).integers(0, 3, (300, 2)), RNG(1).random(300) < 0.45),
        {"method": "svm"},
    ),
    "nearly singular kernel": (
        (RNG(0).normal(size=200), RNG(0).normal(size=200) + RNG(1).normal(size=200) > 1),
        {"method": "svm"},
    ),
    "fewer days than assets": (RNG(0).normal(0.001, 0.02, (40, 400)), {"method": "portfolio"}),
    "nearly equal returns": (
        {
            "mean": [0.1, 0.1 + 1e-15, 0.05, 0.1 + 1e-9],
            "covariance": np.diag([0.02, 0.04, 0.01, 1]),
        },
        {},
    ),
    "no risk": ({"mean": [0.1, 0.2, 0.2], "covariance": np.zeros((3, 3))}, {}),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_inputs_end_at_an_optimum(name):
    run = co.solve("paths", HARD[name][0], **HARD[name][1])
    assert run.result["stopped"] == "finished"
    assert_valid(run)


AT = {
    "diabetes": 2000,
    "linnerud": 0.6,
    "outliers": 1,
    "market": 0.3,
    "two-classes": 2,
    "program": 4,
}


@pytest.mark.parametrize("name", AT)
def test_the_interior_point_lands_on_the_path(name):
    run = co.solve("paths", example(name), at=AT[name])
    result, last = run.result, run.frame(-1)
    assert result["interior_point"]["stopped"] == "converged"
    assert run.steps == len(result["knots"]) + result["interior_point"]["iterations"]
    assert last.solution == pytest.approx(result["solution"], abs=1e-4)
    assert np.sum(last.intercept) == pytest.approx(np.sum(result["intercept"]), abs=1e-3)
    assert "has landed" in run.sentence(last)
    assert "interior_point" not in solve(example(name), at=AT[name], interior_point=False)


@pytest.mark.parametrize("name", AT)
def test_the_check_agrees_with_the_objective_and_refuses_a_nudged_solution(name):
    run = co.solve("paths", example(name), at=AT[name])
    answer = {key: run.result[key] for key in ("solution", "intercept")}
    verdict = check(run.instance, run.job.parameters, answer)
    assert verdict.valid
    assert verdict.objective == pytest.approx(run.result["objective"], rel=1e-9)
    answer["solution"] = answer["solution"] * 0.99
    assert "misses the optimality" in check(run.instance, run.job.parameters, answer).reason


@pytest.mark.parametrize(
    ("name", "at"),
    [("diabetes", 1e9), ("linnerud", 9), ("outliers", 99), ("market", 50), ("two-classes", 1e-5),
     ("two-classes", 1e6), ("program", -40)],
)  # fmt: skip
def test_a_value_beyond_the_knots_is_solved_too(name, at):
    run = co.solve("paths", example(name), at=at)
    verdict = check(run.instance, run.job.parameters, run.result)
    assert verdict.valid
    assert verdict.objective == pytest.approx(run.result["objective"], rel=1e-8)


def test_the_size_of_a_gross_outlier_changes_nothing_at_small_gamma():
    x = RNG(0).normal(size=(100, 3))
    y = x.sum(axis=1) + RNG(1).normal(0, 0.01, 100)
    mild, gross = (solve((x, y + size * np.eye(100)[5]), method="huber") for size in (1e2, 1e10))
    assert len(gross["knots"]) == len(mild["knots"])
    assert gross["solutions"][-1] == pytest.approx(mild["solutions"][-1], abs=1e-6)


def test_the_check_sees_a_knot_that_was_left_out():
    run = co.solve("paths", example("diabetes"))
    short = {key: np.delete(run.result[key], 3, 0) for key in ("knots", "solutions", "intercepts")}
    assert not check(run.instance, run.job.parameters, short).valid


def test_the_svm_path_meets_libsvm():
    from sklearn.svm import SVC

    x = RNG(0).normal(5, 3, (80, 3))
    y = np.where(x[:, 0] + RNG(1).normal(0, 2, 80) > 6, "yes", "no").tolist()
    result = solve((x, y), kernel="linear", at=0.7)
    peer = SVC(kernel="linear", C=0.7, tol=1e-9).fit((x - x.mean(0)) / x.std(0), y)
    assert result["weights"] == pytest.approx(peer.coef_[0] / x.std(0), abs=1e-4)
    assert result["bias"] == pytest.approx(
        peer.intercept_[0] - result["weights"] @ x.mean(0), abs=1e-3
    )


def test_leaving_one_out_equals_refitting_without_each_row():
    from sklearn.linear_model import Lasso

    table = example("two-features", points=9).instance
    x, y = table.features, table.targets[:, 0]
    found = solve((x, y), folds=9)["cv"]
    for index in (20, 150):
        errors = []
        for row in range(9):
            rest = np.delete(x, row, 0)
            peer = Lasso(found["values"][index] / 9, tol=1e-12).fit(
                rest / rest.std(0), np.delete(y, row)
            )
            errors.append((peer.predict(x[[row]] / rest.std(0))[0] - y[row]) ** 2)
        assert found["errors"][index] == pytest.approx(np.mean(errors), rel=1e-6)
    assert found["best"] == found["values"][found["errors"].argmin()] <= found["within_one_error"]


@pytest.mark.parametrize("name", ["linnerud", "outliers", "two-classes"])
def test_cross_validation_prefers_a_later_point_than_the_first(name):
    result = solve(example(name), folds=5)
    assert result["cv"]["errors"].min() < result["cv"]["errors"][0]


def test_gcv_and_the_refit_are_their_formulas():
    run = co.solve("paths", example("diabetes"), at=5000, refit=True)
    x, y, result = run.instance.features, run.instance.targets[:, 0], run.result
    squares = np.square(y - x @ result["solutions"][4] - result["intercepts"][4]).sum()
    assert result["gcv"]["errors"][4] == pytest.approx(squares / 442 / (1 - 5 / 442) ** 2)
    chosen = result["solution"] != 0
    fitted = np.linalg.lstsq(np.column_stack([x[:, chosen], np.ones(442)]), y)[0]
    refit = result["refit"]
    assert [*refit["solution"][chosen], refit["intercept"]] == pytest.approx(fitted)
    assert not refit["solution"][~chosen].any()


@pytest.mark.parametrize("gamma", [0, 0.4, 1.5, 30])
def test_by_deviation_no_mixture_does_better(gamma):
    run = co.solve("paths", example("market", assets=3), risk="deviation", at=gamma)
    market, mixtures = run.instance, RNG(0).dirichlet([0.4] * 3, 100_000)
    risks = np.sqrt(((mixtures @ market.covariance) * mixtures).sum(axis=1))
    best = (risks - gamma * mixtures @ market.mean).min()
    assert best - 1e-4 < run.result["objective"] <= best + 1e-12
    assert check(market, run.job.parameters, run.result).objective == pytest.approx(
        run.result["objective"]
    )


def test_prices_give_the_market_of_their_returns():
    returns = RNG(0).normal(0.01, 0.05, (30, 4))
    prices = 50 * np.cumprod(np.vstack([np.ones(4), 1 + returns]), axis=0)
    wanted = solve({"mean": returns.mean(axis=0), "covariance": np.cov(returns.T)})["solutions"]
    for table, series in ((prices, "prices"), (returns, "returns"), (1 + returns, "returns")):
        result = solve(table, method="portfolio")
        assert result["parameters"]["series"] == series
        assert np.allclose(result["solutions"], wanted)


BETWEEN = {"Q": [[1]], "c": [0], "A": [[1], [-1]], "b": [0, -2], "q": [1, 0]}  # t <= x <= 2


def test_a_program_says_where_it_is_infeasible_or_unbounded():
    result = solve(BETWEEN, at=3)
    assert result["feasible"] == [-np.inf, pytest.approx(2)]
    assert result["solution"] is None
    assert result["warnings"] == ["Infeasible at t = 3, as at every t above 2."]
    assert solve(BETWEEN, t_min=2.5)["stopped"] == "infeasible"
    assert solve(BETWEEN | {"b": [3, -2], "q": [0, 0]})["stopped"] == "infeasible"
    run = co.solve("paths", {"Q": [[0]], "c": [-1], "A": [[1]], "b": [0], "q": [1]})
    assert run.result["stopped"] == "unbounded"
    assert "falls without bound" in run.sentence(run.frame(0))


def test_a_program_keeps_to_its_range_and_gives_its_multipliers():
    result = solve(BETWEEN, t_min=-3, t_max=1.5)
    assert result["knots"] == pytest.approx([-3, 0, 1.5])
    assert np.allclose(result["multipliers"], [[0, 0], [0, 0], [1.5, 0]])


def test_stop_reaches_a_program_that_is_still_looking_for_its_start():
    asked = itertools.count()
    free = {"Q": np.eye(50), "c": np.arange(50), "A": [], "b": [], "q": []}
    problem = problems.get("paths")
    with pytest.raises(Cancelled):
        api.execute(
            problem,
            api.read(problem, free, {}),
            None,
            {},
            api.Controls(),
            interrupted=lambda: next(asked) > 20,
        )


def test_a_program_s_units_do_not_matter():
    program = example("program").instance
    columns, rows = np.array([1e-3, 1e3]), np.array([1e4, 1e-4, 1, 1e2, 1e-3])
    scaled = {
        "Q": 1e5 * program.quadratic * np.outer(columns, columns),
        "c": 1e5 * program.c * columns,
        "A": program.a * np.outer(rows, columns),
        "b": program.b * rows,
        "q": program.q * rows,
    }
    assert np.allclose(solve(scaled)["solutions"] * columns, solve(example("program"))["solutions"])


def test_a_path_that_outgrows_its_limit_says_so_and_is_right_so_far(monkeypatch):
    monkeypatch.setattr(tracer, "MOST_NUMBERS", 55)
    run = co.solve("paths", example("diabetes"), at=1)
    assert (run.result["stopped"], len(run.result["knots"])) == ("size-limit", 6)
    assert run.result["solution"] is None
    assert_valid(run)


def test_the_table_of_solutions_grows(monkeypatch):
    whole = solve(example("two-classes"))["solutions"]
    monkeypatch.setattr(SvmPath, "room_for_knots", lambda *_: 1)
    assert np.array_equal(solve(example("two-classes"))["solutions"], whole)
    assert blend(whole, 2.5) == pytest.approx((whole[2] + whole[3]) / 2)


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("market", {"method": "lasso"}, "Choose the method portfolio"),
        ("linnerud", {"method": "huber"}, "takes one target"),
        ("diabetes", {"method": "svm"}, "two classes"),
        ("diabetes", {"method": "qp"}, "needs Q, c, A, b and q"),
        ("diabetes", {"folds": 1}, "from 2 to"),
        ("market", {"upper": 0.05}, "Infeasible: the most weights add up to 0.6"),
        ("program", {"t_min": 2, "t_max": 1}, "t_min"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(name, parameters, cause):
    with pytest.raises(co.InputError, match=cause):
        solve(example(name), **parameters)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_a_program_that_is_infeasible_at_zero_is_found_in_any_unit_of_t(unit):
    program = {"Q": [[1]], "c": [0], "A": [[1], [-1]], "b": [3, -2], "q": [unit, 0]}
    result = solve(program, at=-2 / unit)
    assert result["feasible"] == pytest.approx([-np.inf, -1 / unit], rel=1e-9, abs=0)
    assert result["solution"] == pytest.approx([1])


def test_a_floor_too_low_to_matter_leaves_the_objective_alone():
    market = {"mean": [0.1, 0.2, 0.4], "covariance": np.diag([1.0, 2, 3])}
    near, far = (solve(market, at=1, lower=lower)["objective"] for lower in (-10, -1e7))
    assert far == pytest.approx(near, rel=1e-6)


def test_a_linear_svm_is_the_same_far_from_the_origin():
    x = RNG(5).normal(size=(60, 4))
    y = x[:, 0] + RNG(6).normal(size=60) > 0
    options = {"method": "svm", "kernel": "linear", "standardize": False, "at": 1, "folds": 3}
    near, far = (co.solve("paths", (x + shift, y * 1), **options) for shift in (0, 1e6))
    assert_valid(far)
    near, far = near.result, far.result
    assert far["objective"] == pytest.approx(near["objective"])
    assert (x + 1e6) @ far["weights"] + far["bias"] == pytest.approx(
        x @ near["weights"] + near["bias"], abs=1e-5
    )
    assert far["cv"]["errors"].min() == pytest.approx(near["cv"]["errors"].min())


def test_the_interior_point_lands_on_a_tiny_objective():
    returns = 1e-8 * RNG(0).normal(size=(30, 6))
    result = solve({"mean": returns.mean(axis=0), "covariance": np.cov(returns.T)}, at=1e-8)
    assert result["interior_point"]["distance"] < 1e-6


@pytest.mark.parametrize("seed", range(12))
def test_a_program_is_the_same_in_any_units(seed):
    rng = RNG(seed)
    root, a = rng.normal(size=(4, 4)), rng.normal(size=(9, 4)) * (rng.random((9, 4)) < 0.7)
    quadratic, c, q = root @ root.T, rng.normal(size=4), rng.normal(size=9)
    b = a @ rng.normal(size=4) - 5 * q - rng.random(9)
    plain = solve({"Q": quadratic, "c": c, "A": a, "b": b, "q": q}, at=5)
    across, down = 10.0 ** rng.permutation([-7, -2, 3, 7]), 10 ** rng.uniform(-6, 6, 9)
    scaled = quadratic * np.outer(across, across), c * across, a * np.outer(down, across)
    found = solve(dict(zip("QcAbq", (*scaled, b * down, q * down), strict=True)), at=5)
    assert found["feasible"] == pytest.approx(plain["feasible"])
    assert found["solution"] * across == pytest.approx(plain["solution"])


def test_a_path_that_breaks_a_constraint_is_refused(monkeypatch):
    program = {"Q": [[1]], "c": [0], "A": [[1], [-1]], "b": [0, -2], "q": [1, 0]}
    assert not solve(program)["warnings"]
    exact = GeneralProgram.x.fget
    monkeypatch.setattr(GeneralProgram, "x", property(lambda path: 1.0001 * exact(path)))
    result = solve(program)
    assert (result["stopped"], result["knots"].tolist()) == ("precision-limit", [-1, 0])
    with pytest.raises(InputError, match="covers only t from −1 to 0, and not 1: rounding"):
        solve(program, at=1)
    monkeypatch.setattr(GeneralProgram, "x", property(lambda _: np.ones(1)))
    with pytest.raises(InputError, match="rounding spoils the path"):
        solve(program)


@pytest.mark.parametrize("seed", [7, 37, 49, 58, 72, 83, 88, 89, 94, 143, 196, 235])
def test_stray_entries_do_not_spoil_a_program(seed):
    rng, n = RNG(seed), 2 + seed % 4 // 2 * 2
    m, root = 2 * n + 1, rng.normal(size=(n, [0, 1, n][seed % 3]))
    a = rng.normal(size=(m, n)) * (rng.random((m, n)) < 0.5)
    a[np.arange(m), np.arange(m) % n] += 1
    q = rng.normal(size=m) * (rng.random(m) < 0.6)
    c, at = a.T @ rng.random(m), rng.normal() * 8
    b = a @ rng.normal(size=n) - at * q - rng.random(m)
    program = {"Q": root @ root.T, "c": c, "A": a, "b": b, "q": q}
    clean = solve(program, at=at, interior_point=False)["objective"]
    for noise in (1e-12, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6):
        noisy = program | {"A": a + noise * rng.normal(size=a.shape)}
        run = co.solve("paths", noisy, at=at, interior_point=False)
        found = run.result
        assert found["objective"] == pytest.approx(clean, rel=1e-3, abs=1e-3)
        assert_valid(run)
