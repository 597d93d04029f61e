"""Work that is divided into slices gives what it gives whole, and can be cut short anywhere."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import compopt_gui as co
from compopt_gui import api, problems
from compopt_gui.contract.records import same
from compopt_gui.engines.motif import sampler, sequences, slices
from compopt_gui.runs import recorder
from tests.engines.test_motif_search import planted, search, texts_of

MOTIF = problems.get("motif")


def uneven():
    texts = texts_of(planted(count=14, length=90, mutations=1))
    return [texts[0] + "NN" + texts[1] + texts[2], "", "N" + texts[3][:30], *texts[4:], texts[5]]


def test_room_is_the_same_in_slices(monkeypatch):
    monkeypatch.setattr(sequences, "_CACHED", 7)
    texts = [*uneven(), "ACGT" * 100]
    expected = [min(len(t[j:].split("N")[0]), 255) for t in texts for j in range(len(t))]
    assert api.read(MOTIF, texts, {}).instance.room.tolist() == expected


@pytest.mark.parametrize("method", ["gibbs", "greedy"])
def test_a_sampler_takes_the_same_steps_in_slices(method, monkeypatch):
    def frames():
        run = co.solve("motif", uneven(), method=method, width=10, chains=3, iterations=4)
        return [run.frame(step) for step in range(run.steps + 1)]

    whole = frames()
    monkeypatch.setattr(slices, "WORK", 2000)
    monkeypatch.setattr(sampler, "WORK", 500)
    for one, other in zip(whole, frames(), strict=True):
        assert one.numbers == pytest.approx(other.numbers)
        assert same(replace(one, numbers={}), replace(other, numbers={}))


def test_the_search_finds_the_same_in_slices(monkeypatch, tmp_path):
    control = tmp_path / "control.txt"
    control.write_text("".join(texts_of(planted(count=30, length=90, share=0.3))))
    parameters = {"width": 10, "motifs": 2, "effort": 0, "shuffles": 0, "control": control}
    whole = search(uneven(), **parameters)["motifs"]
    monkeypatch.setattr(slices, "WORK", 2000)
    sliced = search(uneven(), **parameters)["motifs"]
    assert whole[0]["sites"] == sliced[0]["sites"]
    assert [m["p_value"] for m in whole] == pytest.approx([m["p_value"] for m in sliced])
    assert [m["evidence"] for m in whole] == pytest.approx([m["evidence"] for m in sliced])


@pytest.mark.parametrize(
    "parameters",
    [{"motifs": 2, "effort": 0, "shuffles": 1}, {"sites": "one"}, {"method": "gibbs"}],
    ids=str,
)
@pytest.mark.parametrize("work", [slices.WORK, 4000])
def test_a_run_cut_anywhere_has_a_valid_answer_and_true_steps(parameters, work, monkeypatch):
    monkeypatch.setattr(slices, "WORK", work)
    full = co.solve("motif", uneven(), width=10, chains=2, **parameters)
    for polls in np.unique(np.geomspace(1, 3000, 30).astype(int)):
        asked = count(1)
        job = replace(full.job, interrupted=lambda asked=asked, polls=polls: next(asked) >= polls)
        cut = recorder.record("motif", full.method, job)
        assert MOTIF.check(cut.instance, job.parameters, cut.result).valid
        assert (cut.result["stopped"] == "interrupted") == (cut.steps < full.steps)
        assert not cut.steps or same(cut.frame(cut.steps), full.frame(cut.steps))
        assert api.summary(cut) and cut.sentence(cut.frame(cut.steps))
