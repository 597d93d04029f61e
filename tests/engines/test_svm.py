"""The trainers, against LIBSVM, Clarabel, published answers and hand calculations."""

import json
from dataclasses import replace

import clarabel
import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets, metrics
from sklearn.datasets import make_classification
from sklearn.svm import SVC, NuSVC

import compopt_gui as co
from compopt_gui.contract.records import same
from compopt_gui.engines.svm import tuning
from compopt_gui.engines.svm.trainer import project
from tests.engines.svm_samples import RAW, SVM, libsvm_objective, sample, solve

PRECISION = {
    "auto": 1e-4,
    "smo": 1e-4,
    "interior-point": 1e-4,
    "simple-smo": 1e-2,
    "gradient": 1e-2,
}
RECITATION = co.example("svm", "recitation")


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
