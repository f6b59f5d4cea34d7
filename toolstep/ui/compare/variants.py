"""The two to four setups of a comparison, each edited in its own popover."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolstep.core.labels import CLIENT_NAMES
from toolstep.core.profiles import PROVIDERS, profile_named
from toolstep.core.setup import Setup
from toolstep.core.text import Text
from toolstep.core.wire import WIRES
from toolstep.engine.job import Kit
from toolstep.experiments.compare import LETTERS, redescribed
from toolstep.ui import session
from toolstep.ui.compare.presets import CUSTOM, Variant
from toolstep.ui.i18n import language, plain, say, t
from toolstep.ui.labels import label
from toolstep.ui.provider import choose_thinking, provider_label
from toolstep.ui.state import Options, bind


def choose_variants(variants: list[Variant], base: Setup) -> dict[Text, Kit]:
    """Draw a popover for each, and return their labelled kits."""
    kits = {}

    def remove(variant: Variant) -> None:
        if variant in variants and len(variants) > 2:
            variants.remove(variant)

    for letter, variant in zip(LETTERS, variants, strict=False):
        name = Text(f"{letter} · {variant.label.en}", f"{letter} · {variant.label.zh}")
        setup, key = _setup_of(variant, base), f"variant-{id(variant)}"
        kits[name] = Kit(setup, session.tools(), session.typed_key(setup), language())
        with st.popover(plain(say(name)), icon=":material/tune:", key=key):
            last_row = _edit(variant, setup, key)
            if len(variants) > 2:
                title = t("Remove this setup", "移除这组设置")
                last_row.button(title, f"{key}-remove", on_click=remove, args=(variant,))
    if len(variants) < len(LETTERS):
        st.button(
            t("Add a setup", "添加一组设置"),
            f"add-variant-{len(variants)}",
            icon=":material/add:",
            type="tertiary",
            on_click=variants.append,
            args=(Variant(CUSTOM),),
        )
    return kits


def choose_tools(
    name: str, picked: Sequence[str], store: Callable[[list[str]], object], also: Iterable[str] = ()
) -> None:
    """`also` names tools to choose from besides the catalog's."""
    known = dict.fromkeys([*session.tools(), *also])
    st.multiselect(
        label("tools"),
        placeholder=t("Search tools", "搜索工具"),
        select_all=False,  # Its label cannot be translated.
        **bind(name, [tool for tool in picked if tool in known], store, list(known)),
    )


def _setup_of(variant: Variant, base: Setup) -> Setup:
    """Apply a variant. Another provider brings its own model, and a format that it speaks."""
    settings = dict(variant.settings)
    if "tools" in settings:
        settings["tools"] = session.specs_named(settings["tools"])
    if (provider := settings.get("provider", base.provider)) != base.provider:
        borrowed = settings.get("borrowed", base.borrowed)
        own = {"provider": provider, "base_url": "", "api": ""}
        profile = profile_named(borrowed if provider == "custom" else provider)
        settings = own | {"model": profile.default_model} | settings
    else:
        profile = base.profile
    if settings.keys() & {"api", "model"} and settings.get("api") not in profile.apis:
        settings["api"] = profile.api_for(settings.get("model", base.model))
    descriptions = {tool: say(text) for tool, text in variant.descriptions.items()}
    return redescribed(base.changed(**settings), descriptions)


def _edit(variant: Variant, setup: Setup, key: str) -> DeltaGenerator:
    """Draw the setup's controls, and return their last row."""

    def setting(name: str, shown: object, options: Options | None = None) -> dict[str, Any]:
        return bind(f"{key}-{name}", shown, partial(variant.change, name), options)

    names = [tool.name for tool in setup.tools]
    providers = {provider: provider_label(provider) for provider in PROVIDERS}
    apis = {api: WIRES[api].label for api in setup.profile.apis}
    clients = {client: say(name) for client, name in CLIENT_NAMES.items()}
    choices = ["auto", "none", "required", *names, setup.tool_choice]
    choice_labels = {choice: choice or t("not sent", "不发送") for choice in choices}
    left, right = st.columns(2, width=560)
    left.selectbox(label("provider"), **setting("provider", setup.provider, providers))
    right.text_input(label("model"), **setting("model", setup.model))
    left.selectbox(label("api"), **setting("api", setup.api, apis))
    right.selectbox(label("client"), **setting("client", setup.client, clients))
    left, right = st.columns(2, width=560, vertical_alignment="bottom")
    left.selectbox("tool_choice", **setting("tool_choice", setup.tool_choice, choice_labels))
    with right:
        choose_thinking(setup, f"{key}-thinking", partial(variant.change, "thinking"))
    choose_tools(f"{key}-tools", names, partial(variant.change, "tools"))
    if setup.tools:
        tool = next((t for t in setup.tools if t.name == variant.described), setup.tools[0])
        left, right = st.columns([2, 3], width=560)
        pick = partial(setattr, variant, "described")
        left.selectbox(
            t("Description of", "修改描述"), **bind(f"{key}-described", tool.name, pick, names)
        )
        right.text_area(
            t("Description", "描述"),
            label_visibility="collapsed",
            **bind(f"{key}-of-{tool.name}", tool.description, partial(variant.describe, tool.name)),
        )
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.text_input(label("system"), **setting("system", setup.system))
    return row
