"""LangSmith's runs and Langfuse's observations."""

import re

from toolstep.core.json import Json, as_object, as_text
from toolstep.doctor.traces.call import ModelCall, model_call
from toolstep.doctor.traces.messages import decoded, first

_ADDRESS = re.compile(r"(?:api_base|base_url|api_url)['\"]?[=:] ?['\"](http[^'\"]+)")


def from_langsmith(run: Json) -> ModelCall | None:
    if run.get("run_type") not in ("llm", "chat_model") or "inputs" not in run:
        return None
    extra = as_object(decoded(run.get("extra")))
    metadata = as_object(extra.get("metadata"))
    options = {key.removeprefix("ls_"): v for key, v in metadata.items() if key.startswith("ls_")}
    address = _ADDRESS.search(as_text(run.get("serialized")))
    return model_call(
        "LangSmith",
        run["inputs"],
        options | as_object(extra.get("invocation_params")),
        run.get("outputs"),
        error=as_text(run.get("error")),
        url=address[1] if address else "",
        started=run.get("start_time"),
        usage=run,
    )


def from_langfuse(observation: Json) -> ModelCall | None:
    if observation.get("type") not in ("GENERATION", "generation"):
        return None
    options = as_object(decoded(first(observation, "modelParameters", "model_parameters")))
    model = first(observation, "model", "providedModelName", "provided_model_name")
    error = as_text(first(observation, "statusMessage", "status_message")) or "ERROR"
    return model_call(
        "Langfuse",
        observation.get("input"),
        {"model": model} | options,
        observation.get("output"),
        error=error if observation.get("level") == "ERROR" else "",
        started=first(observation, "startTime", "start_time"),
        usage=first(observation, "usageDetails", "usage_details", "usage"),
    )
