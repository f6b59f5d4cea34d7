"""`toolstep simulate`: the offline DeepSeek, over HTTP."""

import argparse

from toolstep.cli.serve import add_port, serve
from toolstep.cli.terminal import note, t
from toolstep.simulator.server import create_app


def configure(parser: argparse.ArgumentParser) -> None:
    add_port(parser, 8600)
    parser.add_argument(
        "--remember-ids",
        action="store_true",
        help=t(
            "excuse missing reasoning on calls that it issued, as the hosted API often does",
            "记住发出过的调用 id，对这些调用不再要求回传思考内容（线上 API 常常如此）",
        ),
    )


def run(args: argparse.Namespace) -> int:
    note(
        t(
            "Simulating DeepSeek. No model is involved, and any key works.",
            "正在模拟 DeepSeek：背后没有真实模型，密钥可任意填写。",
        )
    )
    serve(create_app(args.remember_ids), args.port)
    return 0
