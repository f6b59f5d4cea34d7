"""Every rule, in the order in which DeepSeek checks. A profile says which of them apply.

The rules of one stage are checked together, tool by tool or message by message.
"""

from toolstep.doctor.rules import (
    names,
    order,
    parameters,
    reasoning,
    sampling,
    settings,
    shape,
    strict,
)

STAGES = (
    (shape.request_shape, shape.image_input),
    (shape.model_unknown, shape.model_retired),
    (
        names.tool_name_empty,
        names.tool_name_long,
        names.tool_name_pattern,
        names.tool_name_unportable,
        names.call_name_pattern,
    ),
    (
        order.messages_empty,
        order.tool_calls_empty,
        order.assistant_empty,
        order.assistant_blank,
        order.call_id_duplicate,
        order.call_id_long,
        order.result_displaced,
        order.result_duplicate,
        order.result_wrong_id,
        order.call_unanswered,
        order.result_orphan,
        order.arguments_not_json,
    ),
    (
        reasoning.reasoning_missing,
        reasoning.reasoning_empty,
        reasoning.signature_missing,
        reasoning.reasoning_details_missing,
    ),
    (settings.json_schema_format, settings.json_word_missing),
    (
        names.tool_name_duplicate,
        parameters.schema_invalid,
        parameters.array_without_items,
        parameters.type_beside_anyof,
        parameters.union_at_top,
        strict.strict_schema,
        strict.strict_ignored,
        strict.strict_open_object,
        strict.strict_optional,
    ),
    (
        settings.choice_unknown_tool,
        settings.forced_choice_thinking,
        settings.choice_without_tools,
        settings.parallel_without_tools,
        settings.too_many_tools,
        settings.choice_unsupported,
        settings.named_choice_ignored,
        settings.thinking_always_on,
        settings.tools_while_thinking,
        sampling.stop_too_long,
        sampling.stream_options_alone,
        strict.strict_mixed,
        strict.strict_with_format,
        sampling.several_choices,
        sampling.logprobs_off,
        sampling.value_out_of_range,
        settings.field_ignored,
        sampling.temperature_thinking,
    ),
)

RULES = {rule.id: rule for stage in STAGES for rule in stage}
