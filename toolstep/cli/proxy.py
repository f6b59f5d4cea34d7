"""`toolstep proxy`: capture and repair the requests of an app that cannot be changed."""

import argparse
from urllib.parse import urlsplit

from toolstep.cli.serve import add_port, serve
from toolstep.cli.terminal import note, say, t
from toolstep.core.guard import is_loopback
from toolstep.core.profiles import profile_named
from toolstep.core.text import ToolstepError
from toolstep.proxy.server import create_app
from toolstep.proxy.upstream import Upstream


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--upstream",
        required=True,
        metavar="URL",
        help=t("the provider's base URL, or simulator", "服务商的 Base URL，或 simulator"),
    )
    add_port(parser, 8700)
    parser.add_argument(
        "--provider",
        metavar="P",
        help=t(
            "whose rules apply (default: told from the address and the model)",
            "按哪家服务商的规则处理（默认根据地址和模型判断）",
        ),
    )
    parser.add_argument(
        "--no-repair",
        action="store_true",
        help=t("only capture, and change no request", "只捕获，不修改任何请求"),
    )


def run(args: argparse.Namespace) -> int:
    profile = profile_named(args.provider) if args.provider else None
    upstream = Upstream.at(args.upstream.strip(), profile)
    address = urlsplit(upstream.base_url)
    if is_loopback(address.hostname or "") and address.port == args.port:
        raise ToolstepError(
            "--upstream is the proxy's own address. Give it the provider's base URL.",
            "--upstream 指向了代理自身，请填写服务商的 Base URL。",
        )
    note(
        t(
            f"Forwarding to {args.upstream}. Give your app the base URL below, and keep its key. "
            "Run toolstep to see the captures on the Runs page.",
            f"请求将转发到 {args.upstream}。请把应用的 Base URL 改为下面的地址，密钥不变。"
            "运行 toolstep，即可在运行记录页面查看捕获的对话。",
        )
    )
    serve(create_app(upstream, lambda line: note(say(line)), not args.no_repair), args.port)
    return 0
