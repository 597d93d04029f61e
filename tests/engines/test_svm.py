"""The trainers, against LIBSVM, Clarabel, published answers and hand calculations."""

import json
from dataclasses import replace
from itertools import combinations

import clarabel
import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets, metrics
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, NuSVC

import compopt_gui as co
from compopt_gui import problems
from compopt_gui.contract.records import same
from compopt_gui.contract.solver import Checkpoint
from compopt_gui.engines.svm import auto, blocks, league, resident, rows, smo, tuning, versus
from compopt_gui.engines.svm.model import Model
from compopt_gui.engines.svm.trainer import project

SVM = problems.get("svm")
RAW = {"scale": "none", "test_fraction": 0}
PRECISION = {
    "auto": 1e-4,
    "smo": 1e-4,
    "interior-point": 1e-4,
    "simple-smo": 1e-2,
    "gradient": 1e-2,
}
RECITATION = co.example("svm", "recitation")


def sample(count, width=5, classes=2, seed=0, **more):
    x, y = make_classification(
        count, width, n_informative=min(width, 5), n_redundant=0, n_classes=classes,
        flip_y=0.05, random_state=seed, **more,
    )  # fmt: skip
    return x / x.std(axis=0), y


def solve(data, method="auto", **values):
    return co.solve("svm", data, method=method, record=False, threads=1, **values).result


def libsvm_objective(x, y, **values):
    model = SVC(tol=1e-5, coef0=1, gamma=1 / x.shape[1], **values).fit(x, y)
    beta = model.dual_coef_[0]
    kernel = pairwise_kernels(
        x[model.support_], metric=model.kernel, filter_params=True, gamma=model.gamma, coef0=1
    )
    return np.abs(beta).sum() - beta @ kernel @ beta / 2, model


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("method", PRECISION)
def test_every_method_reaches_libsvm_s_optimum_with_class_weights(method, kernel):
    x, y = sample(120)
    objective, model = libsvm_objective(x, y, kernel=kernel, C=2, class_weight={1: 3})
    result = solve((x, y), method, kernel=kernel, c=2, class_weight="1=3", **RAW)
    assert result["objective"] == pytest.approx(objective, rel=PRECISION[method])
    assert result["objective"] + result["gap"] >= objective * (1 - 1e-6)
    assert np.mean(result["predictions"] == model.predict(x)) > 0.98


@pytest.mark.parametrize("c", [1, np.inf])
@pytest.mark.parametrize("method", PRECISION)
def test_the_recitation_comes_out_as_by_hand(method, c):
    result = solve(RECITATION, method, c=c)
    assert result["weights"] == pytest.approx([0.5, -0.5], abs=1e-3)
    assert result["bias"] == pytest.approx(0, abs=3e-3)
    assert result["alphas"] == pytest.approx([0, 0, 0.25, 0.25, 0, 0], abs=1e-3)


def test_xor_has_no_hard_line_but_a_soft_margin_and_a_kernel_each_mend_it():
    xor = co.example("svm", "xor")
    for method in PRECISION:
        with pytest.raises(co.InputError, match=r"No line separates.*impossible"):
            solve(xor, method)
    assert solve(xor, c=1)["objective"] == pytest.approx(4)
    assert solve(xor, kernel="poly")["train_accuracy"] == 1
    with pytest.raises(co.InputError, match="point in common"):
        solve(([[0, 1], [0, 1], [2, 2]], [0, 1, 1]), c=np.inf)


def test_unscaled_features_do_not_slow_auto_and_a_short_run_owns_up(cases):
    path = cases / "svm" / "smo_unscaled.libsvm"
    result = solve(path, kernel="linear", **RAW)
    assert (result["stopped"], result["bias"]) == ("converged", pytest.approx(-1))
    assert result["weights"] == pytest.approx([0, 2e-4], abs=1e-9)
    short = solve(path, "gradient", kernel="linear", iterations=50, **RAW)
    assert short["stopped"] == "step-limit" and short["warnings"]


def thinned(x, keep):
    return sparse.csr_matrix(x * (np.random.default_rng(0).random(x.shape) < keep))


LARGE = {
    "narrow": lambda: (*sample(3200, 3), {}),
    "cached": lambda: (*sample(1300, 140), {}),
    "poly": lambda: (*sample(1300, 40), {"kernel": "poly"}),
    "audited": lambda: (*sample(1300, 40), {"c": 300}),
    "linear": lambda: (*sample(1200, 40), {"kernel": "linear", "c": 0.05}),
    "handed on": lambda: (*sample(1100, 40), {"kernel": "linear", "c": 1}),
}


@pytest.fixture(params=[11_000, 900, 0], ids=["all kept", "kept once shrunk", "never kept"])
def room(request, monkeypatch):
    monkeypatch.setattr(resident, "_MOST_ROWS", request.param)


@pytest.mark.parametrize("name", LARGE)
def test_blocks_agree_with_libsvm_meet_the_tolerance_and_can_be_sought(name, room, monkeypatch):
    if name == "handed on":
        monkeypatch.setattr(auto, "_steps_to_an_interior_point", lambda *_: 6)
    x, y, values = LARGE[name]()
    objective, _ = libsvm_objective(x, y, kernel=values.get("kernel", "rbf"), C=values.get("c", 1))
    run = co.solve("svm", (x, y), **values, **RAW)
    assert run.frame(1).event == "block"
    assert (run.frame(run.steps).event == "settled") == (name == "handed on")
    assert run.result["objective"] == pytest.approx(objective, rel=1e-5)
    assert worst_violation(run, x, y) < 1.3e-3
    solver, checkpoints = run.method.solver(run.job), {}
    for start in (1, run.steps - 2):
        advance_to(solver, start)
        checkpoints[start] = solver.checkpoint()
    twin = run.method.solver(replace(run.job, threads=2))
    for start in (run.steps - 2, 1):
        twin.restore(checkpoints[start])
        advance_to(twin, start + 2)
        assert same(twin.frame(), run.frame(start + 2))


def advance_to(solver, step):
    while solver.steps < step:
        assert solver.advance(step - solver.steps)


def worst_violation(run, x, y):
    """From decision values that are computed afresh, in double precision."""
    model, alphas = Model.of_result(run.instance, run.result), run.result["alphas"]
    short = 1 - (2 * y - 1) * model.decide_rows(np.arange(len(y)))[1]
    return max(short[alphas < run.job.parameters.c].max(), -short[alphas > 0].min())


def test_a_tight_tolerance_is_met_although_blocks_use_single_precision(room):
    x, y = sample(1300, 40)
    run = co.solve("svm", (x, y), c=100, tol=1e-7, record=False, **RAW)
    assert run.result["stopped"] == "converged"
    assert worst_violation(run, x, y) < 2e-7


@pytest.mark.parametrize("audits", [1, 8])
def test_rounding_that_dwarfs_the_tolerance_spoils_neither_it_nor_the_objective(
    audits, monkeypatch
):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=3100)
    x = 5 * (rng.normal(size=(3100, 1)) + 3 * y[:, None])
    monkeypatch.setattr(blocks, "MOST_AUDITS", audits)
    run = co.solve("svm", (x, y), c=10, record=False, **RAW)
    assert run.result["stopped"] == "converged"
    assert worst_violation(run, x, y) < 1.5e-3
    worth = SVM.check(run.instance, run.job.parameters, run.result).objective
    assert run.result["objective"] == pytest.approx(worth, rel=1e-5)


@pytest.mark.parametrize("keep", [0.02, 0.15])
@pytest.mark.parametrize(
    ("method", "kernel"),
    [("auto", "rbf"), ("smo", "rbf"), ("simple-smo", "rbf"), ("interior-point", "linear")],
)
def test_sparse_rows_give_what_dense_rows_give(method, kernel, keep):
    x, y = sample(3100 if method == "auto" else 400, 300)
    x = thinned(x, keep)
    given = {"kernel": kernel, "gamma": 0.05} if kernel == "rbf" else {"kernel": kernel}
    found, wanted = (solve((form, y), method, **given) for form in (x, x.toarray()))
    assert found["objective"] == pytest.approx(wanted["objective"], rel=1e-4)
    assert found["test_scores"] == pytest.approx(wanted["test_scores"], abs=2e-2)


def test_shrinking_and_a_tiny_cache_change_no_answer(monkeypatch):
    x, y = sample(300, 3)
    objective, _ = libsvm_objective(x, y, C=100)
    monkeypatch.setattr(smo, "_SELDOM", 50)
    roomy = solve((x, y), "smo", c=100, **RAW)
    monkeypatch.setattr(rows, "_CACHE_BYTES", 1)
    run = co.solve("svm", (x, y), method="smo", c=100, **RAW)
    assert run.result["objective"] == roomy["objective"] == pytest.approx(objective, rel=1e-5)
    shrunk = next(k.frame for k in run.recording.kept[::-1] if k.frame.fit.resting is not None)
    verdict = SVM.check(run.instance, run.job.parameters, {"alphas": shrunk.fit.alphas})
    assert shrunk.fit.objective == pytest.approx(verdict.objective, rel=1e-9)


def test_evicting_rows_of_blocks_changes_no_answer(monkeypatch):
    data = sample(2500, 60)
    monkeypatch.setattr(resident, "_MOST_ROWS", 0)
    monkeypatch.setattr(blocks, "_WORTH_KEEPING", 48)
    roomy = solve(data, **RAW)
    monkeypatch.setattr(blocks, "_MEMORY", 32 * 2500 * 60 + 4 * 2500 * 1030)
    assert roomy["support_vectors"] > 1030  # the slots that there is room for
    assert np.array_equal(solve(data, **RAW)["alphas"], roomy["alphas"])


@pytest.mark.parametrize("classes", [2, 3])
def test_nu_agrees_with_libsvm_and_keeps_its_promise(classes):
    x, y = sample(150, classes=classes)
    result = solve((x, y), "nu", nu=0.4, tol=1e-5, **RAW)
    model = NuSVC(nu=0.4, gamma=0.2, tol=1e-6).fit(x, y)
    assert np.array_equal(result["predictions"], model.predict(x))
    if classes == 2:
        assert result["bias"] / result["rho"] == pytest.approx(model.intercept_[0], abs=1e-3)
        assert result["bound_support_vectors"] <= 0.4 * 150 <= result["support_vectors"]
    with pytest.raises(co.InputError, match=r"at most 0\.5"):
        solve((x[:8], [0, 0, 0, 0, 0, 0, 1, 1]), "nu", nu=0.6)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_many_classes_vote_as_libsvm_s_do(kernel):
    x, y = sample(400, classes=5)
    result = solve((x, y), kernel=kernel, scale="none", tol=1e-6)
    train = result["train_rows"]
    model = SVC(kernel=kernel, gamma=0.2, tol=1e-7).fit(x[train], y[train])
    assert np.mean(result["predictions"] == model.predict(x)) > 0.995


MANY = {
    "rbf": {"class_weight": "2=3"},
    "linear": {"kernel": "linear"},
    "linear, handed on": {"kernel": "linear"},
    "poly": {"kernel": "poly", "c": 10},
    "tight": {"c": 30, "tol": 1e-7},
    "sparse": {},
    "uneven": {},
}


@pytest.mark.parametrize("name", MANY)
def test_every_one_of_many_small_pairs_meets_the_tolerance(name, monkeypatch):
    x, y = sample(1200, 40 if name in ("rbf", "sparse") else 6, 5)
    x = thinned(x, 0.2) if name == "sparse" else x
    monkeypatch.setattr(league, "_SMALL", 480 if name == "uneven" else 3000)
    monkeypatch.setattr(league, "_PATIENCE", 0.5 if "handed on" in name else 50)
    monkeypatch.setattr(versus, "_WORTH_THREADS", 0)
    run = co.solve("svm", (x, y), threads=2, **MANY[name], **RAW)
    given, alphas = run.job.parameters, run.result["alphas"]
    solver = run.method.solver(run.job)
    assert isinstance(solver, league.League)
    assert run.result["stopped"] == "converged"
    assert SVM.check(run.instance, given, run.result).valid
    model = Model.of_result(run.instance, run.result)
    values, bounds = model.values(model.training.x), solver.bounds
    for f, (first, second) in zip(values.T, combinations(range(5), 2), strict=True):
        for own, other, sign in ((first, second, -1), (second, first, 1)):
            short, mine = 1 - sign * f[y == own], alphas[y == own, other]
            assert short[mine < bounds[y == own]].max() < 1.3 * given.tol
            assert short[mine > 0].min() > -1.3 * given.tol
    assert np.mean(run.result["predictions"] == model.decide(model.training.x)[0]) > 0.999
    assert np.array_equal(solve((x, y), **MANY[name], **RAW)["alphas"], alphas)


def test_where_frames_are_large_a_step_trains_several_pairs(monkeypatch):
    data = sample(200, classes=7)
    single = co.solve("svm", data, **RAW)
    monkeypatch.setattr(versus, "_SHOWN_ALPHAS", 0)
    run = co.solve("svm", data, **RAW)
    assert (single.steps, run.steps) == (21, 7)
    solver = run.method.solver(run.job)
    solver.advance(100)
    for step in (7, 2, 3):
        solver.restore(Checkpoint(step, None, ()))
        assert same(solver.frame().fit, single.frame(3 * step).fit)
        assert run.sentence(run.frame(step)).startswith(f"Machine {3 * step} of 21")


@pytest.mark.parametrize("trial", [20, 0])
def test_one_far_row_does_not_rule_out_smo(trial, monkeypatch):
    x, y = sample(400)
    x[0] *= 40
    monkeypatch.setattr("compopt_gui.engines.svm.auto._TRIAL", trial)
    run = co.solve("svm", (x, y), kernel="poly", **RAW)
    assert run.result["stopped"] == "converged" and worst_violation(run, x, y) < 1.5e-3
    assert (run.frame(3).event == "newton") == (trial == 0)


@pytest.mark.parametrize("method", ["auto", "interior-point", "multicategory"])
@pytest.mark.parametrize(("size", "c"), [(1e-5, 1), (1e-8, 1), (1, 1e-9)])
def test_tiny_features_or_a_tiny_c_converge(size, c, method):
    x, y = sample(257)
    run = co.solve("svm", (size * x, y), method=method, kernel="linear", c=c, **RAW)
    assert run.result["stopped"] == "converged"
    assert run.result["objective"] == pytest.approx(2 * c * np.bincount(y).min(), rel=1e-4)


def test_stop_ends_a_newton_step_halfway():
    run = co.solve("svm", sample(800), method="interior-point", **RAW)
    looks = iter([False, True] + [False] * 1000)
    solver = run.method.solver(replace(run.job, interrupted=looks.__next__))
    assert solver.advance(5) == 0
    assert solver.advance(100) == run.steps
    assert same(solver.result()["alphas"], run.result["alphas"])


def test_the_interior_point_does_not_give_up_on_classes_that_lie_far_apart():
    x, y = make_classification(
        10_000, 20, n_informative=6, n_redundant=0, flip_y=0, class_sep=3, random_state=1
    )
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    result = solve((x, y), "interior-point", kernel="linear", **RAW)
    assert result["stopped"] == "converged"
    assert result["objective"] == pytest.approx(
        libsvm_objective(x, y, kernel="linear")[0], rel=1e-5
    )


def test_multicategory_matches_clarabel_on_the_primal():
    (x, y), k = sample(40, 5, 3), 3
    rows_, wrong = np.nonzero(y[:, None] != np.arange(k))
    f = np.einsum("il,ij->ilj", np.eye(k)[wrong], np.c_[x, np.ones(40)][rows_]).reshape(80, -1)
    matrix = np.block(
        [[np.tile(np.eye(6), k), np.zeros((6, 80))], [f, -np.eye(80)], [0 * f, -np.eye(80)]]
    )
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    primal = clarabel.DefaultSolver(
        sparse.diags(np.r_[np.tile([1.0] * 5 + [0], k), np.zeros(80)]).tocsc(),
        np.r_[np.zeros(18), np.full(80, 2.0)],
        sparse.csc_matrix(matrix),
        np.r_[np.zeros(6), np.full(80, -1 / (k - 1)), np.zeros(80)],
        [clarabel.ZeroConeT(6), clarabel.NonnegativeConeT(160)],
        settings,
    ).solve()
    result = solve((x, y), "multicategory", kernel="linear", c=2, **RAW)
    assert result["objective"] == pytest.approx(primal.obj_val, rel=1e-6)
    assert result["weights"] == pytest.approx(np.reshape(primal.x[:18], (k, 6))[:, :5], abs=1e-3)


def test_the_split_is_stratified_and_scaling_sees_only_the_training_rows():
    x, y = sample(200, weights=[0.8])
    result = solve((x * 50 + 7, y), kernel="linear", seed=4)
    train = result["train_rows"]
    assert np.abs(np.bincount(y[train]) - 0.7 * np.bincount(y)).max() <= 0.5
    assert not np.array_equal(train, solve((x, y), seed=5)["train_rows"])
    scaled, held = (x - x[train].mean(axis=0)) / x[train].std(axis=0), np.delete(range(200), train)
    scores = SVC(kernel="linear", tol=1e-7).fit(scaled[train], y[train]).decision_function(scaled)
    assert (x * 50 + 7) @ result["weights"] + result["bias"] == pytest.approx(scores, abs=1e-3)
    assert result["test_auc"] == pytest.approx(metrics.roc_auc_score(y[held], scores[held]))
    balanced = metrics.balanced_accuracy_score(y[held], scores[held] > 0)
    assert result["test_balanced_accuracy"] == pytest.approx(balanced)


def test_tuning_scores_match_libsvm_and_no_fold_is_tuned_on_its_own_rows(monkeypatch, tmp_path):
    x, y = sample(70)
    seen, estimate, score = [], tuning.Tuner._estimate, tuning.Tuner._score

    def watch(self, fold):
        seen.clear()
        found = estimate(self, fold)
        assert seen and not set(seen) & set(fold[1].tolist())
        return found

    def note(self, training, folds, cell):
        seen.extend(row for part, held in folds for row in (*part.setting.rows, *held))
        return score(self, training, folds, cell)

    monkeypatch.setattr(tuning.Tuner, "_estimate", watch)
    monkeypatch.setattr(tuning.Tuner, "_score", note)
    run = co.solve("svm", (x, y), method="smo", tune=True, folds=3, **RAW)
    chosen, grid = run.result["chosen"], run.result["cross_validation"]["grid"]
    model, right = SVC(C=chosen["c"], gamma=chosen["gamma"]), 0
    for part, held in run.method.solver(run.job).folds:
        right += (
            model.fit(x[part.setting.rows], y[part.setting.rows]).predict(x[held]) == y[held]
        ).sum()
    assert grid["scores"].max() == pytest.approx(right / 70)
    assert run.result["objective"] == solve((x, y), "smo", **chosen, **RAW)["objective"]
    assert SVM.check(run.instance, run.job.parameters, run.result).valid
    run.save(tmp_path / "run.corun")
    loaded = co.load(tmp_path / "run.corun")
    assert all(loaded.sentence(loaded.frame(step)) for step in range(run.steps + 1))


@pytest.mark.parametrize("seed", range(20))
def test_projection_is_feasible_and_nothing_feasible_is_nearer(seed):
    rng = np.random.default_rng(seed)
    y, bounds = np.resize([1.0, -1.0, 1.0], 9), rng.choice([0.5, 2, np.inf], 9)
    point, other = rng.normal(size=(2, 9)) * 10.0 ** rng.integers(-2, 3)
    nearest, feasible = project(point, y, bounds), project(other, y, bounds)
    assert (nearest >= 0).all() and (nearest <= bounds).all()
    assert nearest @ y == pytest.approx(0, abs=1e-10)
    assert (point - nearest) @ (feasible - nearest) <= 1e-9


@pytest.mark.parametrize("seed", range(25))
def test_small_degenerate_inputs_end_with_a_feasible_optimum(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 12)
    data = rng.integers(0, 1 + seed % 4, (count, rng.integers(1, 4))), np.arange(count) % 2
    given = {"kernel": ("linear", "rbf", "poly")[seed % 3], "c": 10.0 ** rng.integers(-2, 2)}
    runs = [co.solve("svm", data, method=m, **given) for m in ("smo", "interior-point", "gradient")]
    for run in runs:
        assert run.result["stopped"] == "converged"
        assert SVM.check(run.instance, run.job.parameters, run.result).valid
        assert run.result["objective"] == pytest.approx(runs[1].result["objective"], rel=2e-3)


def test_a_pair_chosen_by_hand_gives_the_report_s_numbers():
    hand = co.by_hand("svm", RECITATION, method="simple-smo", c=0.2)
    numbers = hand.step(i=3, j=4).numbers
    wanted = {"Ei": 1, "Ej": -1, "eta": 8, "L": 0, "H": 0.2, "unclipped alpha j": 0.25}
    wanted |= {"alpha j": 0.2, "alpha i": 0.2, "b": 0}
    assert {name: numbers[name] for name in wanted} == pytest.approx(wanted)
    for choice, reason in (
        ({"i": 6}, "meets its KKT"),
        ({"i": 2, "j": 2}, "different"),
        ({"j": 9}, "no row 9"),
    ):
        with pytest.raises(co.InputError, match=reason):
            hand.step(**choice)


def test_a_run_goes_on_from_a_frame_with_another_c():
    data = sample(100)
    first = co.solve("svm", data, method="smo", c=10)
    second = co.solve("svm", data, method="smo", c=1, start=first.frame(first.steps))
    assert second.frame(0).fit.alphas.any()
    assert second.result["objective"] == pytest.approx(solve(data)["objective"], rel=1e-5)


@pytest.mark.parametrize("name", ["iris", "wine", "breast-cancer", "digits"])
def test_the_real_examples_are_scikit_learn_s(name):
    ours = SVM.example(name).make().instance
    theirs = getattr(datasets, f"load_{name.replace('-', '_')}")()
    assert np.array_equal(ours.dense, theirs.data)
    assert list(ours.names) == list(theirs.feature_names)
    assert [ours.classes[k] for k in ours.labels] == [
        str(theirs.target_names[k]) for k in theirs.target
    ]


@pytest.fixture(scope="module")
def answers(data):
    return json.loads((data / "svm" / "answers.json").read_text())


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("name", "methods"),
    [(name, PRECISION) for name in ("diabetes_scale", "heart_scale", "fourclass")]
    + [(name, ("auto", "smo")) for name in ("svmguide1", "a3a", "splice", "mushrooms")],
)
def test_published_objectives(data, answers, name, methods, kernel):
    scale, wanted = "minmax" if "scaled" in answers[name] else "none", answers[name][kernel]
    for method in methods:
        result = solve(data / "svm" / name, method, kernel=kernel, scale=scale, test_fraction=0)
        assert result["objective"] == pytest.approx(wanted["dual"], rel=PRECISION[method])


def test_published_nu_and_multicategory(data, answers):
    for name in ("diabetes_scale", "heart_scale"):
        wanted = answers[name]["nu_0.6_linear_wright_scaling_clarabel"]
        result = solve(data / "svm" / name, "nu", nu=0.6, kernel="linear", **RAW)
        assert result["objective"] == pytest.approx(wanted["objective"], rel=1e-4)
        assert result["weights"] == pytest.approx(wanted["w"], abs=1e-4)
    for name in ("wine", "glass"):
        result = solve(
            data / "svm" / f"{name}.csv", "multicategory", kernel="linear", test_fraction=0
        )
        assert result["objective"] == pytest.approx(answers[name]["objective"], rel=1e-4)
        assert round(result["train_accuracy"] * answers[name]["rows"]) == answers[name]["correct"]


@pytest.mark.parametrize("seed", range(5))
def test_on_diabetes_every_method_is_within_a_point_of_libsvm(data, seed):
    table = np.loadtxt(data / "svm" / "pima.csv", delimiter=",", skiprows=1)
    x, y = table[:, :-1], table[:, -1]
    for method in PRECISION:
        result = solve(data / "svm" / "pima.csv", method, kernel="linear", seed=seed)
        train = result["train_rows"]
        scaled = (x - x[train].mean(axis=0)) / x[train].std(axis=0)
        right = SVC(kernel="linear").fit(scaled[train], y[train]).predict(scaled) == y
        assert result["train_accuracy"] == pytest.approx(right[train].mean(), abs=0.01)
        assert result["test_accuracy"] == pytest.approx(np.delete(right, train).mean(), abs=0.01)
