"""Structured logs on standard error, from depthid and from its libraries alike."""

import logging
import sys

import structlog
from structlog.typing import Processor

from depthid.config.settings import LogSettings


def configure_logs(settings: LogSettings) -> None:
    is_text = settings.format == "text" or (settings.format == "auto" and sys.stderr.isatty())
    stamp: list[Processor] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper("iso")]
    # Plain tracebacks: the rich ones show local variables, which hold tokens and names.
    render: list[Processor] = (
        [structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback)]
        if is_text
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    formatter = structlog.stdlib.ProcessorFormatter
    structlog.configure(
        processors=[*stamp, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[settings.level.upper()]),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(formatter(foreign_pre_chain=stamp, processors=[formatter.remove_processors_meta, *render]))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("depthid").setLevel(settings.level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a log on a full disk is lost quietly
