"""Choosing the provider, the model and a key. The choice holds on every page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from toolstep.clients.send import list_models
from toolstep.core.config import (
    Endpoint,
    check_address,
    configured_url,
    default_provider,
    endpoint_for,
    shared_host,
)
from toolstep.core.profiles import PROFILES, PROVIDERS, profile_named
from toolstep.core.setup import Setup
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import WIRES
from toolstep.ui import session
from toolstep.ui.errors import errors_shown, toasting
from toolstep.ui.i18n import plain, say, t
from toolstep.ui.labels import label
from toolstep.ui.state import Options, as_buttons, bind, state_of


@dataclass
class ProviderState:
    models: dict[Endpoint, tuple[list[str], Text | None]] = field(default_factory=dict)
    """What each endpoint listed, or why it did not."""
    last_key_at: str | None = None
    """The base URL that the user left for another host, if it has a typed key."""


def bind_setting(name: str, options: Options | None = None) -> dict[str, Any]:
    """`bind`, for a setting of the draft."""
    shown = session.draft().get(name)
    return bind(f"setting-{name}", shown, lambda value: session.change(**{name: value}), options)


def provider_label(provider: str) -> str:
    own = {"simulator": t("Simulator (offline)", "模拟器（离线）"), "custom": t("Custom", "自定义")}
    return own.get(provider) or PROFILES[provider].label


def choose_provider() -> None:
    setup = session.draft()
    providers = {provider: provider_label(provider) for provider in PROVIDERS}
    st.selectbox(label("provider"), **bind("provider", setup.provider, set_provider, providers))
    if setup.simulated:
        st.caption(
            t(
                "DeepSeek's protocol with a simple planner. It is no language model.",
                "协议与 DeepSeek 一致，回复由简单规则生成，并非大模型。",
            )
        )
        with errors_shown():
            default_provider()  # Raises if the simulator only stands in for a mistyped key.
    else:
        _choose_address()
        _choose_key_and_model()


def choose_format() -> None:
    """Offer the provider's wire formats, on a page whose requests follow that choice."""
    if len(apis := session.draft().profile.apis) > 1:
        st.selectbox(label("api"), **bind_setting("api", {api: WIRES[api].label for api in apis}))


def choose_thinking(setup: Setup, name: str, store: Callable[[Any], object]) -> None:
    """A toggle where it is known whether the model will think, and otherwise three choices."""
    if setup.changed(thinking=True).thinks == setup.changed(thinking=False).thinks:
        about = t("This model has no thinking switch.", "这个模型不能切换思考模式。")
        st.toggle(label("thinking"), help=about, disabled=True, **bind(name, setup.thinks, store))
    elif setup.changed(thinking="auto", effort="").thinking_sent is not None:
        st.toggle(label("thinking"), **bind(name, setup.thinks, store))
    else:
        positions = {"auto": None, "on": True, "off": False}
        titles = {
            "auto": t("Model's default", "模型默认"),
            "on": t("On", "开"),
            "off": t("Off", "关"),
        }
        shown = next(key for key, sent in positions.items() if sent is setup.thinking_sent)
        st.segmented_control(
            label("thinking"),
            help=t(
                "With the model's default, no switch is sent.", "选择“模型默认”时不发送思考开关。"
            ),
            required=True,
            size="small",
            **as_buttons(
                bind(
                    name, shown, lambda key: store(key if key == "auto" else positions[key]), titles
                )
            ),
        )


def _choose_address() -> None:
    setup = session.draft()
    if setup.provider == "custom" or setup.base_url:
        st.text_input(
            label("base_url"),
            placeholder=configured_url(setup.provider) or "https://host/v1",
            disabled=bool(shared_host()),
            **bind("base-url", setup.base_url, _set_address),
        )
    if setup.provider == "custom":
        others = {name: provider_label(name) for name in PROFILES if name != "simulator"}
        about = t("Follows the rules of", "沿用哪家的规则")
        st.selectbox(about, **bind("borrowed", setup.borrowed, _set_borrowed, others))


def _choose_key_and_model() -> None:
    setup, listed = session.draft(), state_of(ProviderState).models
    try:
        endpoint, problem = _endpoint(), None
    except ToolstepError as error:
        endpoint, problem = None, error.text
    _choose_key(is_set=bool(session.typed_key(setup) or (endpoint and endpoint.key)))
    # An address can come from an import, so it is called only on a click.
    if endpoint and endpoint not in listed and not (setup.model or setup.base_url):
        _fetch_models()
    models, unlisted = listed.get(endpoint, ([], None)) if endpoint else ([], None)
    model = session.draft().model
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(
            label("model"),
            accept_new_options=True,
            placeholder=t("Choose or type an id", "选择或输入模型 id"),
            **bind(
                "model",
                model or None,
                _set_model,
                filter(None, [*(models or setup.profile.prices), model]),
            ),
        )
        about = t("List the provider's models", "获取服务商的模型列表")
        st.button(":material/refresh:", help=about, on_click=_fetch_models, disabled=not endpoint)
    if note := problem or unlisted:
        st.caption(plain(say(note)))


def _choose_key(*, is_set: bool) -> None:
    setup, keys = session.draft(), session.current().keys
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        # The field always shows nothing, so not even its "show password" eye reveals the key.
        st.text_input(
            t("API key", "API 密钥"),
            type="password",
            autocomplete="off",
            placeholder=t("Set, and never shown", "已设置，不会显示")
            if is_set
            else t("Not set", "未设置"),
            **bind("key", "", _set_key),
        )
        if session.typed_key(setup):
            about = t("Forget the typed key", "清除已输入的密钥")
            st.button(":material/key_off:", help=about, on_click=_set_key, args=("",))
    earlier = state_of(ProviderState).last_key_at
    if not is_set and earlier is not None and (key := keys.get((setup.provider, earlier))):
        host = urlsplit(earlier or configured_url(setup.provider)).netloc
        offer = plain(t(f"Use the key typed for {host}", f"沿用为 {host} 输入的密钥"))
        st.button(offer, size="small", on_click=partial(_set_key, key))


def _endpoint() -> Endpoint:
    setup = session.draft()
    return endpoint_for(setup.provider, setup.base_url, session.typed_key(setup))


@toasting
def _fetch_models() -> None:
    endpoint, listed = _endpoint(), state_of(ProviderState).models
    try:
        models = list_models(endpoint, session.draft().profile)
    except ToolstepError as error:
        listed[endpoint] = [], error.text
        return
    listed[endpoint] = models, None
    if len(models) == 1 and not session.draft().model:
        _set_model(models[0])


def set_provider(provider: str) -> None:
    profile = profile_named(session.draft().borrowed if provider == "custom" else provider)
    model = profile.default_model
    session.change(
        provider=provider, base_url="", effort="", model=model, api=profile.api_for(model)
    )


def _set_borrowed(name: str) -> None:
    session.change(borrowed=name, effort="", api=PROFILES[name].api_for(session.draft().model))


def _set_model(model: str | None) -> None:
    """The format follows the model's default, unless the user has chosen another."""
    setup, model = session.draft(), model or ""
    chosen = setup.api != setup.profile.api_for(setup.model)
    session.change(model=model, api=setup.api if chosen else setup.profile.api_for(model))


def _set_key(key: str) -> None:
    setup = session.draft()
    session.current().keys[setup.provider, setup.base_url] = key.strip()


def _set_address(typed: str) -> None:
    """A typed key follows a correction of its address. For another host, it takes a click."""
    if url := typed.strip():
        check_address(url)  # An address with a password in it must not reach a saved run.
    before = session.draft()
    session.change(base_url=url)
    after, key = session.draft(), session.typed_key(before)
    if not key or session.typed_key(after):
        return
    if not before.address:
        session.current().keys.pop((before.provider, ""))
        _set_key(key)
    elif urlsplit(before.address)[:2] == urlsplit(after.address)[:2]:
        _set_key(key)
    else:
        state_of(ProviderState).last_key_at = before.base_url
