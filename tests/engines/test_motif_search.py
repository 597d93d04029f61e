"""The search: what it finds, and what it does not claim to."""

import math
import re
from dataclasses import replace
from itertools import product
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import compopt_gui as co
from compopt_gui import api, problems
from compopt_gui.engines.motif.background import text_of
from compopt_gui.engines.motif.significance import shuffled, tail_chance
from compopt_gui.runs import recorder

MOTIF = problems.get("motif")


def planted(**values):
    return co.example("motif", "planted", **values)


def search(data, **parameters):
    return co.solve("motif", data, method="search", record=False, **parameters).result


def texts_of(made):
    sequences = made.instance
    return [sequences.spell(sequences.letters[sequences.part(i)]) for i in range(sequences.count)]


def other_strand(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def has(result, pattern):
    return any(
        re.search(pattern, w) for w in (result["consensus"], other_strand(result["consensus"]))
    )


def test_the_15_4_challenge_is_met():
    found = [search(co.example("motif", "challenge", seed=seed)) for seed in range(500, 503)]
    assert np.mean([result["recovery"] for result in found]) >= 0.8
    assert all(result["confident"] for result in found)


def test_width_strands_and_sequences_without_a_site_are_all_settled():
    made = co.example("motif", "promoters")
    result, texts = search(made), texts_of(made)
    assert result["width"] == 14 and has(result, made.instance.planted_word)
    assert result["recovery"] > 0.9 and result["confident"]
    assert {site["strand"] for site in result["sites"]} == {"+", "-"}
    for site in result["sites"]:
        letters = texts[site["index"]][site["start"] - 1 : site["end"]]
        assert site["site"] == (letters if site["strand"] == "+" else other_strand(letters))
    narrowed = search(made, strands="given", sites="one", min_width=8, max_width=10)
    assert [site["strand"] for site in narrowed["sites"]] == ["+"] * 40
    assert 8 <= narrowed["width"] <= 10


@pytest.mark.parametrize(
    "values",
    [
        {"letters": "protein", "width": 12, "mutations": 4, "length": 150},
        {"letters": "rna", "width": 9, "mutations": 1, "count": 30, "length": 100},
        {"width": 12, "mutations": 1, "count": 400, "length": 150, "share": 0.1},
        {"width": 18, "mutations": 2, "count": 12, "length": 5000, "reverse": True},
        {"width": 20, "mutations": 2, "count": 5, "length": 30_000, "seed": 900},
    ],
    ids=["protein", "rna", "rare", "long", "few and long"],
)
def test_a_planted_word_is_found(values):
    made = planted(**values)
    result = search(made, width=values["width"])
    assert has(result, made.instance.planted_word) and result["confident"]


def test_a_loose_prior_does_not_hold_on_to_false_sites():
    made = planted(width=20, mutations=2, count=100, length=300, share=0.08, seed=900)
    assert search(made)["recovery"] > 0.9


def test_a_palindrome_with_a_tail_is_found_whole():
    rng, word = np.random.default_rng(6), "TGTGATCTAGATCACACTT"
    texts = texts_of(planted(count=60, length=150, share=0))
    for index in range(30):
        site = "".join(a if rng.random() < 0.75 else rng.choice(list("ACGT")) for a in word)
        texts[index] = texts[index][: 4 * index] + site + texts[index][4 * index :]
        texts[index] = other_strand(texts[index]) if index % 2 else texts[index]
    assert has(search(texts), word)


def test_a_phase_shift_mends_a_start_that_is_out_of_step():
    made = planted(width=12, mutations=1, count=20, length=400, seed=5)
    run = co.solve("motif", made, method="search", width=12)
    last = run.frame(run.steps)
    start = replace(last, sites=np.clip(last.sites + 3, 1, 389))
    mended = recorder.record("motif", run.method, replace(run.job, start=start))
    assert mended.frame(1).values["information"] < last.values["information"] - 0.2
    assert mended.result["recovery"] == 1


def test_motifs_are_found_in_turn_and_a_second_copy_is_not_a_second_motif():
    one, two = planted(count=20, mutations=0, seed=1), planted(count=20, mutations=1, seed=2)
    again = [
        text[::-1] + one.instance.planted_word for text in texts_of(planted(count=20, share=0))
    ]
    result = search(
        list(map("".join, zip(texts_of(one), texts_of(two), again, strict=True))),
        motifs=3,
        width=10,
    )
    first, second, third = result["motifs"]
    assert has(first, one.instance.planted_word) and has(second, two.instance.planted_word)
    assert [motif["confident"] for motif in (first, second, third)] == [True, True, False]


def test_the_evidence_never_exceeds_the_exact_bayes_factor():
    texts, width = ["ACGTTGCA", "TTGCACGT", "CAGTTGCG", "GTTGCGTT"], 4
    run = co.solve("motif", texts, width=width, strands="given", sites="one", pseudocount=0.5)
    chance = text_of(run.instance, both=False)[0].chance.reshape(4, 8).astype(float)
    total = 0
    for starts in product(range(5), repeat=4):
        log_odds = -sum(np.log(chance[i, s : s + width]).sum() for i, s in enumerate(starts))
        for k in range(width):
            column = [text[s + k] for text, s in zip(texts, starts, strict=True)]
            log_odds += sum(math.lgamma(column.count(a) + 0.5) - math.lgamma(0.5) for a in "ACGT")
            log_odds += math.lgamma(2) - math.lgamma(6)
        total += math.exp(log_odds) / 5**4
    assert math.log10(total) - 1 < run.result["evidence"] <= math.log10(total)


def test_shuffles_of_uneven_sequences_are_seldom_confident():
    texts = texts_of(planted(gc=0.2, mutations=0)) + texts_of(planted(gc=0.8, mutations=0))
    made, rng = api.read(MOTIF, texts, {}), np.random.default_rng(0)
    assert search(made, width=10)["confident"]
    copies = [replace(made, instance=shuffled(made.instance, rng)) for _ in range(100)]
    assert sum(search(copy, width=10, effort=0)["confident"] for copy in copies) <= 5


def test_shuffles_are_searched_only_where_the_bound_leaves_doubt():
    assert search(planted(mutations=0), width=10)["null"] == "shuffles (a bound)"
    faint = planted(width=13, mutations=3, count=12, length=200)
    bounded, tested = (search(faint, width=13, shuffles=n) for n in (0, None))
    assert tested["null"] == "4 shuffles" and tested["confident"] and not bounded["confident"]


def test_the_tail_s_p_is_uniform_under_gumbel_s_law():
    draws = np.random.default_rng(0).gumbel(-7, 2, (4000, 5)).tolist()
    chances = [tail_chance(ours, theirs) for ours, *theirs in draws]
    assert np.quantile(chances, [0.05, 0.5]) == pytest.approx([0.05, 0.5], rel=0.2)


def test_shuffles_give_the_share_of_copies_that_did_as_well():
    assert search(planted(mutations=1), width=10, shuffles=19)["p_value"] == 1 / 20
    assert search(planted(share=0), width=10, shuffles=19)["p_value"] > 1 / 20


def test_a_motif_that_the_control_has_too_is_not_significant(tmp_path):
    sizes = {"count": 60, "length": 100, "mutations": 1}
    texts, control = texts_of(planted(**sizes, reverse=True)), tmp_path / "control.txt"
    control.write_text("\n".join(texts[30:]))
    assert not search(texts[:30], control=control)["confident"]
    control.write_text("".join(texts[30:]))  # as one long sequence
    assert not search(texts[:30], control=control)["confident"]
    control.write_text("\n".join(texts_of(planted(**sizes, share=0))))
    result = search(texts[:30], control=control)
    assert result["confident"] and "control" in result["null"]


def test_a_motif_that_the_control_has_too_does_not_hide_one_that_it_lacks(tmp_path):
    common = texts_of(planted(count=60, length=60, width=16, mutations=1))
    special, control = planted(count=30, length=60, mutations=1, seed=9), tmp_path / "control.txt"
    control.write_text("\n".join(common[30:]))
    texts = list(map("".join, zip(common[:30], texts_of(special), strict=True)))
    run = co.solve("motif", texts, control=control)
    assert has(run.result, special.instance.planted_word) and run.result["confident"]
    assert len(run.result["motifs"]) == 1 and run.result["consensus"] in run.sentence(run.frame(-1))


@given(
    st.lists(st.text("AACGTN", max_size=30) | st.text("A", max_size=30), min_size=2, max_size=5),
    st.sampled_from([None, 2, 5]),
    st.sampled_from(["one", "zero-or-one"]),
    st.sampled_from(["dna", "protein"]),
    st.sampled_from([1, None]),
)
def test_any_small_input_gives_valid_sites_or_a_refusal(texts, width, sites, alphabet, chains):
    try:
        run = co.solve(
            "motif", texts, width=width, sites=sites, motifs=2, alphabet=alphabet, chains=chains
        )
    except co.InputError as error:
        assert "two sequences with room" in str(error)
        return
    assert MOTIF.check(run.instance, run.job.parameters, run.result).valid
    for motif in run.result["motifs"]:
        assert len(motif["sites"]) >= 2 and math.isfinite(motif["evidence"])


def test_threads_do_not_change_the_answer():
    made = planted(count=600, length=100, share=0.3, mutations=1)
    assert search(made, threads=1)["sites"] == search(made, threads=2)["sites"]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"min_width": 9, "max_width": 8}, "above max_width"),
        ({"alphabet": "protein", "strands": "both"}, "only the given strand"),
    ],
)
def test_parameters_that_contradict_are_refused(parameters, cause):
    with pytest.raises(co.InputError, match=cause):
        search(["ACGTACGTACGT"] * 2, **parameters)


def test_crp_sites_are_found(data):
    from benchmarks.motif import crp_quality

    found = [search(data / "motif" / "crp0.fasta", width=22, seed=seed) for seed in range(10)]
    hits, shared = zip(
        *(crp_quality([(s["sequence"], s["start"]) for s in r["sites"]]) for r in found),
        strict=True,
    )
    assert median(hits) >= 17 and median(shared) >= 0.62


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("lex0.fasta", "CTG.{10}CAG"),
        ("Klf1_100bp.fasta", "GGGTG[TG]GG"),
        ("Klf1.fasta", "GGGTG[TG]GG"),
        ("Puf3p_rna.fasta", "UGUA.AUA"),
        ("lipocalin.fasta", "TDY|GTW"),
    ],
)
def test_known_motifs_are_found_with_no_parameters(data, name, pattern):
    result = search(data / "motif" / name)
    assert has(result, pattern) and result["confident"]


def test_the_demo_shows_what_its_captions_say():
    def recoveries(act):
        made = co.example("motif", act.example, **act.example_values)
        runs = [
            co.solve("motif", made, method=v.method, record=False, **v.values) for v in act.variants
        ]
        return [run.result["recovery"] for run in runs]

    greedy, gibbs = recoveries(MOTIF.demos[0].acts[2])
    assert greedy < gibbs == 1
    gibbs, searched = recoveries(MOTIF.demos[0].acts[3])
    assert gibbs < 0.2 and searched > 0.9
