"""Running an experiment to its end, as the page does, and reading off its facts."""

from toolstep.core.setup import Setup
from toolstep.engine.job import Kit
from toolstep.engine.runner import Runner
from toolstep.experiments.compare import finish_columns
from toolstep.experiments.reasoning.batch import Batch
from toolstep.experiments.reasoning.fixes import FIXES
from toolstep.experiments.reasoning.plan import QUESTION, TRACED
from toolstep.lessons.claims import definition_facts, run_facts, snippet_facts
from toolstep.lessons.runs import kit_for, start_sides
from toolstep.lessons.snippets import run_snippet
from toolstep.store.runs import Store

SIMULATOR = Kit(Setup())
PLANS = {"reproduce": list(TRACED.values()), "fixes": [fix.plan for fix in FIXES]}


def facts_of(experiment, language, chosen=SIMULATOR):
    match experiment.kind:
        case "snippet":
            return snippet_facts(run_snippet(experiment, chosen, language))
        case "definition":
            return definition_facts(experiment)
        case "loop":
            kit = kit_for(experiment, chosen, experiment.code)
            runner = Runner.new(Store.in_memory(), experiment.question[language], kit.setup)
            runner.finish(kit)
            return run_facts(runner.run)
        case "comparison":
            columns = start_sides(experiment, chosen, Store.in_memory(), language)
            finish_columns(columns)
            return [fact for column in columns for fact in run_facts(column.runner.run)]
        case "doctor":
            batch = Batch(PLANS[experiment.panel], chosen.setup, question=QUESTION[language])
            return [
                f"{trial.setup.client} {trial.setup.model} {trial.verdict}, "
                f"lost on {trial.trace.lost_on}"
                for trial in batch.start().wait().values()
            ]
