"""Serve the essay."""

import argparse
import gc
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from socket import socket
from typing import Any

from app.commands import own_losses
from app.runtime import config, open_files
from app.runtime.server.options import Options, parse_origin


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def option(flag: str, variable: str, default: str, parse: Callable[[str], Any], help: str) -> None:
        parser.add_argument(
            flag,
            type=parse,
            default=os.environ.get(variable) or default,
            help=f"{help} (variable: {variable}; default: {default or 'none'})",
        )

    option("--address", "TOPK_ADDRESS", "127.0.0.1", str, "where to listen; 0.0.0.0 lets other machines in")
    option("--port", "PORT", "5006", _whole(0, 65535), "the port to listen on")
    option(
        "--origin",
        "TOPK_ORIGIN",
        "",
        _origins,
        "the public site, as https://example.org; commas part several",
    )
    option("--prefix", "TOPK_PREFIX", "", _prefix, "the path that the page is under, as /topk")
    option("--workers", "TOPK_WORKERS", "1", _whole(1, 256), "how many processes")
    visitors = str(Options.max_visitors)
    option("--max-visitors", "TOPK_MAX_VISITORS", visitors, _whole(1, 100_000), "open tabs for each worker")
    option("--uploads", config.UPLOADS, "on", _switch, "whether readers may upload a table: on or off")
    own_losses.add_argument(parser)


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return parse


def _origins(text: str) -> tuple[str, ...]:
    try:
        return tuple(map(parse_origin, text.replace(",", " ").split()))
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not like https://example.org or example.org:8080 (a path goes in --prefix)"
        ) from None


def _prefix(text: str) -> str:
    prefix = f"/{text.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a path like /topk")
    return prefix


def _switch(text: str) -> str:
    if text.lower() not in config.SWITCH:
        raise argparse.ArgumentTypeError(f"{text!r} is neither on nor off")
    return text


def _options(args: argparse.Namespace) -> Options:
    """With fewer visitors than were asked for, if the system allows too few open files."""
    connections = open_files.make_room(args.max_visitors)
    places = connections * 3 // 4  # the rest is for loading the page, and for telling others to wait
    if places < args.max_visitors:
        limit = f"This system allows a process {connections + open_files.OWN_FILES} open files"
        if places < 1:
            sys.exit(f"{limit}, which is too few to serve anyone. Raise its hard limit (ulimit -Hn).")
        print(
            f"{limit}, so each worker takes {places} visitors, not {args.max_visitors}, and asks the "
            "others to wait. For more, raise the hard limit (ulimit -Hn) or add --workers.",
            file=sys.stderr,
        )
    return Options(args.origin, args.prefix, min(places, args.max_visitors), connections)


def _add_losses(places: list[str]) -> None:
    from app.runtime import compiling

    compiling.configure()  # first: a user's file may compute as it is imported
    own_losses.add(places)


def _work(sockets: Sequence[socket], options: Options, greeting: str, added: list[str]) -> None:
    gc.disable()  # until the server is up: imports make many objects and no garbage
    _add_losses(added)
    from app.page import PAGE
    from app.runtime.server.process import serve

    serve(PAGE, sockets, options, greeting)


def run(args: argparse.Namespace) -> int:
    from tornado.netutil import bind_sockets

    from app.runtime.server.workers import supervise

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # a container's first process has no default
    os.environ[config.UPLOADS] = args.uploads
    try:
        sockets = bind_sockets(args.port, args.address, backlog=1024)
    except OSError as error:
        print(f"Cannot listen on {args.address}, port {args.port}: {error.strerror}.", file=sys.stderr)
        return 1
    options = _options(args)
    host = "localhost" if args.address in ("127.0.0.1", "0.0.0.0", "::1", "::") else args.address
    address = options.public_root("http", f"{host}:{sockets[0].getsockname()[1]}")
    work = partial(_work, sockets, options, f"The essay is at {address}", args.add_loss)
    if args.workers > 1:
        if args.add_loss:
            _add_losses(args.add_loss)  # here too, so that a fault is reported once
        return supervise(work, args.workers)
    work()
    return 0
