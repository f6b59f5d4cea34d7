"""Every lesson does what it says, on the installed LangChain."""

import re
from dataclasses import replace
from itertools import chain

import pytest

from tests.lessons.performing import HAN, SIMULATOR, english_in, facts_of, run_snippet
from tests.support import ROOT
from toolstep.core.text import ToolstepError
from toolstep.lessons.claims import unmet
from toolstep.lessons.lesson import COURSE, course, read_lesson
from toolstep.lessons.snippets import lab_code, source_of, to_guess
from toolstep.toolbox.pasted import load_pasted
from toolstep.toolbox.sources.bundled import chinese_phrases


def experiments_in(language):
    return {
        f"{number}.{part}": experiment
        for number, lesson in enumerate(course(language), 1)
        for part, experiment in enumerate(lesson.experiments, 1)
    }


EXPERIMENTS = experiments_in("en")
ABOUT_CHINESE = {"4.4", "10.1", "10.2", "10.3"}
FIRST = next(COURSE.glob("01-*.toml")).read_text("utf-8")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("place", EXPERIMENTS)
def test_an_experiment_has_the_outcome_that_it_claims_in_one_language(place, language, capsys):
    experiment = experiments_in(language)[place]
    facts, code = facts_of(experiment, language), getattr(experiment, "code", "")
    assert unmet(experiment, facts, language) == []
    assert capsys.readouterr().out == ""
    if language == "zh":
        assert english_in(code) == []
        # Nothing that a tool says in English comes out, in a result or quoted in an answer.
        phrases = {*chinese_phrases(), *course()[int(place.split(".")[0]) - 1].zh}
        assert [p for p in phrases if p.isascii() and " " in p and p in str(facts)] == []
    elif place not in ABOUT_CHINESE:
        assert not re.search(HAN, code + str(facts))


def test_every_translation_is_used():
    for lesson in course():
        words = [(getattr(each, "code", ""), *map(str, each.expect)) for each in lesson.experiments]
        assert [p for p in lesson.zh if not any(p in w for w in chain(*words))] == []


@pytest.mark.parametrize("kind", ["snippet", "definition", "loop", "comparison", "doctor"])
def test_a_wrong_missing_or_extra_claim_fails(kind):
    experiment = next(each for each in EXPERIMENTS.values() if each.kind == kind)
    facts, claimed = facts_of(experiment, "en"), experiment.expect
    for wrong in [("it snows", *claimed[1:]), claimed[:-1], (*claimed, "…")]:
        assert len(unmet(replace(experiment, expect=wrong), facts, "en")) == 1


def test_a_claim_fails_when_the_behaviour_changes():
    timeline = next(each for each in EXPERIMENTS.values() if "timeline" in each.title.en)
    all_at_once = replace(timeline, sides=[replace(s, stepwise=False) for s in timeline.sides])
    assert len(unmet(all_at_once, facts_of(all_at_once, "en"), "en")) == 3


def test_the_twelve_bundled_lessons_each_open_with_code():
    assert [lesson.experiments[0].kind for lesson in course()[:12]] == ["snippet"] * 12


def test_the_lesson_in_the_docs_works(tmp_path):
    page = (ROOT / "docs" / "lessons.md").read_text("utf-8")
    path = tmp_path / "13-time.toml"
    path.write_text(re.search("```toml\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    [experiment] = read_lesson(path).in_chinese().experiments
    assert unmet(experiment, facts_of(experiment, "zh"), "zh") == []


def test_prose_is_in_the_language_that_it_is_filed_under():
    texts = [lesson.exercise.text for lesson in course()]
    texts += [t for each in EXPERIMENTS.values() for t in (each.text, each.outcome, each.told) if t]
    for text in texts:
        assert re.search("[。？]$", text.zh)
        assert re.search("[.?]$", text.en)


def test_code_that_opens_in_the_schema_lab_defines_something_there():
    for place, experiment in EXPERIMENTS.items():
        if experiment.kind in {"snippet", "definition"}:
            catalog = load_pasted(lab_code(experiment, "en"))
            assert catalog.tools or any(problem.name for problem in catalog.problems), place


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "lesson.toml"
    path.write_bytes(FIRST.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_lesson(path) == course()[0]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('title.zh = "工具就是函数"', "", "title.zh"),
        ("told.", "tolled.", "tolled"),
        ('kind = "snippet"', 'kind = "quiz"', "quiz"),
        ("experiment = 1", "experiment = 9", "no experiment from 1 to 3"),
        ("experiment = 1", "experiment = 1\nside = 1", "no side 1"),
        ("[exercise]", "[exercise", "line"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, old, new, named):
    path = tmp_path / "mine.toml"
    path.write_text(FIRST.replace(old, new), encoding="utf-8")
    with pytest.raises(ToolstepError, match=rf"mine\.toml .*{named}"):
        read_lesson(path)


def test_a_misspelt_setting_is_refused(tmp_path):
    path = tmp_path / "mine.toml"
    text = next(COURSE.glob("07-*.toml")).read_text("utf-8")
    path.write_text(text.replace("keep_forcing", "keep_forsing"), encoding="utf-8")
    with pytest.raises(ToolstepError, match="keep_forsing"):
        read_lesson(path)


def test_a_reader_guesses_at_exactly_the_lines_that_give_output():
    snippets = (e for lesson in course() for e in lesson.experiments if e.kind == "snippet")
    for snippet in snippets:
        lines = {output.line for output in run_snippet(snippet, SIMULATOR, "en")}
        assert to_guess(source_of(snippet, "en")).keys() == lines, snippet.title.en
