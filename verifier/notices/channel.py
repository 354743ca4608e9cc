"""Delivery through Apprise. The URL is a secret, so nothing that Apprise logs or raises is passed on."""

from __future__ import annotations

import logging
import os

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.conversion import convert_between
from apprise.utils.parse import parse_urls

from verifier.model.errors import usage_error
from verifier.output.notice import MOST_LINES, Notice, notice_body, notice_title

_ROOM_FOR_A_HEADING = 20


class Channel:
    def __init__(self, variable: str, pages: str) -> None:
        """Raises InputError."""
        self.variable, self._pages = variable, pages
        url = os.environ.get(variable, "").strip()
        if not url:
            message = f"notify: the environment variable {variable} is not set, or is empty"
            raise usage_error(message, "Set it to the channel's Apprise URL, as docs/get-notified.md describes.")
        self._service = _service(url, variable)

    def send(self, notice: Notice, most_lines: int = MOST_LINES) -> bool:
        """One attempt. The service is called directly, since with `?optional=yes` Apprise calls a failure a success."""
        title = notice_title(notice)
        bodies = (notice_body(notice, self._pages, lines) for lines in range(most_lines, 0, -1))
        body = next((each for each in bodies if self._fits(title, each)), notice_body(notice, self._pages, 0))
        kind = NotifyType.SUCCESS if notice.is_good_news else NotifyType.WARNING
        try:
            return bool(self._service.notify(body=body, title=title, notify_type=kind, body_format=NotifyFormat.TEXT))
        except Exception:
            return False

    def _fits(self, title: str, body: str) -> bool:
        """Apprise would send too long a text as it is, cut off its link, or split it into several messages."""
        service = self._service
        text = convert_between(NotifyFormat.TEXT, service.resolve_format(NotifyFormat.TEXT), f"{title}\n{body}")
        has_few_lines = service.body_max_line_count <= 0 or body.count("\n") + 2 <= service.body_max_line_count
        return has_few_lines and len(text) + _ROOM_FOR_A_HEADING <= service.body_maxlen


def _service(url: str, variable: str) -> NotifyBase:
    # Apprise, and the HTTP library under it, log addresses that hold tokens.
    logging.getLogger("apprise").disabled = True
    logging.getLogger("urllib3").propagate = False
    if len(parse_urls(url)) > 1:
        raise usage_error(f"notify: {variable} holds more than one URL", "Give each URL a variable and an entry.")
    asset = AppriseAsset(app_id="verifier", app_desc="verifier", app_url="", image_url_mask="", interpret_emojis=False)
    try:
        service = Apprise.instantiate(url, asset=asset)
    except Exception:
        service = None
    if service is None:
        message = f"notify: {variable} holds no URL that Apprise accepts; it is a secret, and so is not shown"
        raise usage_error(message, "Compare it with the forms in docs/get-notified.md.")
    return service
