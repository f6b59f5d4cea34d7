"""What the variables configure: the data folder, shared mode, and each provider's endpoint."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from toolstep.core.profiles import PROFILES, key_variable
from toolstep.core.redact import learn_typed_key
from toolstep.core.text import Text, ToolstepError
from toolstep.core.variables import start_folder, variable, why_unset

_PACKAGE = Path(__file__).resolve().parent.parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Where `app.py`, `pages/` and `tools/` are: inside an installed wheel, or beside the package."""


def home() -> Path:
    """The data folder."""
    chosen = variable("TOOLSTEP_HOME")
    if not chosen:
        return user_data_path("toolstep", appauthor=False)
    try:
        return start_folder() / Path(chosen).expanduser()
    except RuntimeError as error:
        raise ToolstepError(
            f"There is no home folder for {chosen}. Set TOOLSTEP_HOME to a full path.",
            f"找不到 {chosen} 对应的主目录，请把 TOOLSTEP_HOME 设为完整路径。",
        ) from error


def timeout() -> float:
    """How many seconds a provider may stay silent."""
    with suppress(ValueError):
        if 0 < (seconds := float(variable("TOOLSTEP_TIMEOUT") or 180)) <= 86400:
            return seconds
    raise ToolstepError(
        "TOOLSTEP_TIMEOUT must be a number of seconds, above 0 and at most 86400.",
        "TOOLSTEP_TIMEOUT 必须是大于 0 且不超过 86400 的秒数。",
    )


def shared_host() -> str:
    """The host name that visitors use in shared mode, or "" in local mode."""
    return variable("TOOLSTEP_SHARED_HOST").lower()


def default_provider() -> str:
    """DeepSeek if it has a key, or else the simulator. Raises if a key was meant to be set."""
    if configured_key("deepseek"):
        return "deepseek"
    if not shared_host() and (slip := why_unset(key_variable("deepseek"))):
        raise ToolstepError.of(slip)
    return "simulator"


def configured_key(provider: str) -> str:
    """The provider's key from the config. In shared mode, "" unless the host lends its keys."""
    key = variable(key_variable(provider))
    lent = variable("TOOLSTEP_SHARE_KEYS").lower() in {"1", "true", "yes"}
    return key if lent or not shared_host() else ""


def configured_url(provider: str) -> str:
    default = PROFILES[provider].base_url if provider in PROFILES else ""
    return default if provider == "simulator" else _url_setting(provider) or default


def url_variables(provider: str) -> list[str]:
    """The variables that can hold a provider's address. The first that is set counts."""
    prefixes = dict.fromkeys([provider.upper(), key_variable(provider).removesuffix("_API_KEY")])
    return [f"{prefix}_{suffix}" for prefix in prefixes for suffix in ("BASE_URL", "API_BASE")]


def _url_setting(provider: str) -> str:
    return next(filter(None, map(variable, url_variables(provider))), "").rstrip("/")


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where requests go, and the one key that may go there."""

    provider: str
    base_url: str
    key: str = field(default="", repr=False)


def endpoint_for(provider: str, typed_url: str = "", typed_key: str = "") -> Endpoint:
    """Pair an address with its key. A configured key goes only to the configured address."""
    configured = configured_url(provider)
    if provider == "simulator":
        return Endpoint(provider, configured)
    url = typed_url.strip().rstrip("/") or configured
    # Ollama and its like default to localhost, which visitors may use only if the host set it.
    keyless_default = (
        provider in PROFILES and not PROFILES[provider].needs_key and not _url_setting(provider)
    )
    if shared_host() and (url != configured or keyless_default):
        raise ToolstepError(
            "A shared server calls only the addresses that its host has set.",
            "共享模式下只能访问管理员配置的地址。",
        )
    if not typed_url and not _url_setting(provider):
        for name in url_variables(provider):  # A mistyped address must not send the key elsewhere.
            if slip := why_unset(name, likeness=1):
                raise ToolstepError.of(slip)
    if not url:
        name = url_variables(provider)[0]
        raise ToolstepError(
            f"There is no base URL. Set {name} in .env, or type one in the page's sidebar.",
            f"还没有 Base URL。请在 .env 中设置 {name}，或在页面侧边栏中输入。",
        )
    check_address(url)
    key = typed_key.strip() or (configured_key(provider) if url == configured else "")
    learn_typed_key(key)
    if not key and url == configured and provider in PROFILES and PROFILES[provider].needs_key:
        raise _no_key(provider)
    if not (key.isascii() and key.isprintable()):
        raise ToolstepError(
            "The key holds a character that no key has. Copy it again.",
            "密钥中含有非法字符，请重新复制。",
        )
    return Endpoint(provider, url, key)


def _no_key(provider: str) -> ToolstepError:
    label, name = PROFILES[provider].label, key_variable(provider)
    advice = (None if shared_host() else why_unset(name)) or Text(
        f"Set {name} in .env, or type a key in the page's sidebar.",
        f"请在 .env 中设置 {name}，或在页面侧边栏中输入。",
    )
    return ToolstepError(f"{label} needs a key. {advice.en}", f"{label} 需要 API 密钥。{advice.zh}")


def check_address(url: str) -> None:
    """Raise unless `url` is a plain http(s) address, which is safe to show and to save."""
    try:
        parts = urlsplit(url)
        extras = "@" in parts.netloc or parts.query or parts.fragment
        plain = parts.hostname and parts.port != 0 and not extras
        plain = plain and url.isprintable() and " " not in url
    except ValueError:
        plain = False
    if not plain or parts.scheme not in {"http", "https"}:
        raise ToolstepError(
            "The base URL must look like https://host/v1, with no password or query in it.",
            "Base URL 的格式应为 https://host/v1，且不能包含密码或查询参数。",
        )
