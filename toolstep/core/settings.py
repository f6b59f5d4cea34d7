"""Settings from the environment and from `.env` in the working directory."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_data_path

from toolstep.core.keys import guard_key, looks_random
from toolstep.core.limits import decode
from toolstep.core.profiles import PROFILES, PROVIDERS
from toolstep.core.text import ToolstepError

_PACKAGE = Path(__file__).resolve().parent.parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Where `app.py`, `pages/` and `tools/` are: inside an installed wheel, or beside the package."""


def setting(name: str) -> str:
    """The environment wins over `.env`, which is never copied into the environment."""
    return os.environ.get(name, "").strip() or _dotenv().get(name, "")


def guard_configured_keys() -> None:
    """Mask every provider's key, not only the one in use: a tool can read `.env` aloud."""
    dotenv = _dotenv()
    for name in map(key_variable, PROVIDERS):
        guard_key(os.environ.get(name, "").strip())
        guard_key(dotenv.get(name, ""))


def _dotenv() -> dict[str, str]:
    path = Path(".env")
    try:
        return _parse_dotenv(path.read_bytes()) if path.is_file() else {}
    except OSError as error:
        raise ToolstepError(
            f"Cannot read .env: {error.strerror}.", f"无法读取 .env：{error.strerror}。"
        ) from error


@lru_cache(maxsize=1)
def _parse_dotenv(data: bytes) -> dict[str, str]:
    values = dotenv_values(stream=io.StringIO(decode(data, ".env"), newline=None))
    return {name.upper(): (value or "").strip() for name, value in values.items()}


def home() -> Path:
    """The data folder."""
    chosen = setting("TOOLSTEP_HOME")
    try:
        return Path(chosen).expanduser() if chosen else user_data_path("toolstep", appauthor=False)
    except RuntimeError as error:
        raise ToolstepError(
            f"There is no home folder for {chosen}. Set TOOLSTEP_HOME to a full path.",
            f"找不到 {chosen} 对应的主目录，请把 TOOLSTEP_HOME 设为完整路径。",
        ) from error


def timeout() -> float:
    """How many seconds a provider may stay silent."""
    with suppress(ValueError):
        if 0 < (seconds := float(setting("TOOLSTEP_TIMEOUT") or 180)) <= 86400:
            return seconds
    raise ToolstepError(
        "TOOLSTEP_TIMEOUT must be a number of seconds, above 0 and at most 86400.",
        "TOOLSTEP_TIMEOUT 必须是大于 0 且不超过 86400 的秒数。",
    )


def shared_host() -> str:
    """The host name that visitors use in shared mode, or nothing in local mode."""
    return setting("TOOLSTEP_SHARED_HOST").lower()


def default_provider() -> str:
    return "deepseek" if configured_key("deepseek") else "simulator"


def key_variable(provider: str) -> str:
    return PROFILES[provider].key_variable if provider in PROFILES else "CUSTOM_API_KEY"


def configured_key(provider: str) -> str:
    """The server's own key. Visitors in shared mode borrow it only if the host allows that."""
    key = setting(key_variable(provider))
    guard_key(key)
    lent = setting("TOOLSTEP_SHARE_KEYS").lower() in {"1", "true", "yes"}
    return key if lent or not shared_host() else ""


def configured_url(provider: str) -> str:
    default = PROFILES[provider].base_url if provider in PROFILES else ""
    return default if provider == "simulator" else _url_setting(provider) or default


def _url_setting(provider: str) -> str:
    prefixes = (provider.upper(), key_variable(provider).removesuffix("_API_KEY"))
    names = (f"{prefix}_{suffix}" for prefix in prefixes for suffix in ("BASE_URL", "API_BASE"))
    return next(filter(None, map(setting, names)), "").rstrip("/")


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where requests go, and the one key that may go there."""

    provider: str
    base_url: str
    key: str = field(default="", repr=False)


def endpoint_for(provider: str, typed_url: str = "", typed_key: str = "") -> Endpoint:
    """Pair an address with its key. A configured key goes only to the configured address."""
    guard_configured_keys()
    configured = configured_url(provider)
    if provider == "simulator":
        return Endpoint(provider, configured)
    url = typed_url.strip().rstrip("/") or configured
    # A local server's default address is the host's own machine, which visitors get only if set.
    keyless_default = (
        provider in PROFILES and not PROFILES[provider].needs_key and not _url_setting(provider)
    )
    if shared_host() and (url != configured or keyless_default):
        raise ToolstepError(
            "A shared server calls only the addresses that its host has set.",
            "共享模式下只能访问管理员配置的地址。",
        )
    check_address(url)
    key = typed_key.strip() or (configured_key(provider) if url == configured else "")
    # Masking applies to every visitor, so a model's name typed as a key would spoil all their runs.
    if not shared_host() or looks_random(key):
        guard_key(key)
    if not key and url == configured and provider in PROFILES and PROFILES[provider].needs_key:
        label, variable = PROFILES[provider].label, key_variable(provider)
        raise ToolstepError(
            f"{label} needs a key. Set {variable} in .env, or type a key in the page's sidebar.",
            f"{label} 需要 API 密钥。请在 .env 中设置 {variable}，或在页面侧边栏中输入。",
        )
    if not (key.isascii() and key.isprintable()):
        raise ToolstepError(
            "The key holds a character that no key has. Copy it again.",
            "密钥中含有非法字符，请重新复制。",
        )
    return Endpoint(provider, url, key)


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
