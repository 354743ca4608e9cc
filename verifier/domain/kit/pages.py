"""Follow a list through its pages, until its end is certain."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urljoin

from verifier.domain.kit.answers import Answer, NoSuchPage, field_of, items_of
from verifier.domain.kit.http_settings import Get, Paging
from verifier.domain.kit.page_signs import ReplyPage, page_of, sign_of_more, sign_of_more_pages
from verifier.model.errors import EvidenceError
from verifier.model.near_misses import near_miss
from verifier.model.schema import ABSENT
from verifier.reading import Document

ListLengths = Callable[[Document], dict[str, int]]

MAX_BYTES = 128 * 1024 * 1024
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))', re.IGNORECASE)
_RANGE = re.compile(r"^(?!bytes).*/\s*([0-9]{1,18})\s*$")


def joined(url: str, link: str) -> str:
    try:
        return urljoin(url, link)
    except ValueError:
        raise EvidenceError("a redirect or a paging link is not a URL") from None


def pages_of(
    fetch: Callable[[str], Answer], first: str, get: Get, list_lengths: ListLengths, warn: Callable[[str], None]
) -> tuple[list[Document], str | None]:
    """The items of each page, and any sign that they are not all. Raises EvidenceError if a page cannot be had."""
    paging = get.paging
    url: str | None = _with_query(first, paging.page, paging.first) if paging.page else first
    asked: set[str] = set()
    documents: list[Document] = []
    pages: list[ReplyPage] = []
    size, followed = 0, False
    while url:
        if url in asked:
            raise EvidenceError("the pages go round in a circle")
        if len(asked) == paging.max_pages:
            raise EvidenceError(f"there are more than {paging.max_pages} pages (see paging.maxPages)")
        asked.add(url)
        answer = fetch(url)
        if (size := size + len(answer.body)) > MAX_BYTES:
            raise EvidenceError(f"the pages are larger than {MAX_BYTES >> 20} MiB")
        page, *others = answer.documents(get.label)
        if others and (get.items or paging.next or paging.page):
            raise EvidenceError("a page holds several documents")
        items = items_of(page, get.items) if get.items else page
        if items is None:
            raise EvidenceError(f"the answer has no list `{get.items}`")
        documents += [items, *others]
        count = sum(len(each.value) if isinstance(each.value, list) else 1 for each in (items, *others))
        lists = {get.items: count} if get.items else list_lengths(page)
        # The fields of a plain object are its own, and say nothing about pages.
        pages.append(_page(page.value if lists else None, lists or {"": count}, get, answer))
        if paging.page:
            if len(asked) == 1 and "first" not in paging.model_fields_set:
                _check_page_zero(fetch, _with_query(first, paging.page, 0), get, items.value)
            more = _has_more(paging, page.value, items.value, len(asked))
            url = _with_query(first, paging.page, paging.first + len(asked)) if more else None
            followed = not count
        else:
            url = _named_next(paging, page.value, first, answer.url) or _linked_next(answer)
            if pages[-1].is_last and (url in asked or not count):
                url = None  # Some servers give a cursor on every page.
    if paging.next or paging.page or len(pages) > 1:
        pages[0].earlier = None  # Some servers give every page a link backwards.
    if len(pages) > 1 and not paging.page:
        pages[-1].hint = None  # Links were followed to the end, so a cursor here only names this page.
    sign = sign_of_more(pages, followed=followed)
    if others and not sign:
        sign = sign_of_more_pages((each.value, list_lengths(each)) for each in documents)
    if paging.next and len(pages) == 1 and field_of(page.value, paging.next) is ABSENT:
        # Many servers leave the field out of the last page, so its absence alone does not show a wrong name.
        if sign := sign or _misspelt(paging.next, page.value):
            raise EvidenceError(f"the answer has no `{paging.next}`, but {sign} (see paging.next)")
        warn(f"{get.label}: the answer has no `{paging.next}`, so it was taken as the only page")
    return documents, sign


def _check_page_zero(fetch: Callable[[str], Answer], url: str, get: Get, first_items: Any) -> None:
    """A server that counts from 1 refuses page 0, leaves it empty or gives the first page again."""
    try:
        page = fetch(url).documents(get.label)[0]
    except NoSuchPage:
        return
    except EvidenceError as error:
        raise EvidenceError(f"page 0 cannot be read: {error}; say where the pages start with paging.first") from None
    items = items_of(page, get.items) if get.items else page
    if items is not None and isinstance(items.value, list) and items.value and items.value != first_items:
        raise EvidenceError("page 0 holds other items than page 1; say where the pages start with paging.first")


def _page(reply: Any, lists: dict[str, int], get: Get, answer: Answer) -> ReplyPage:
    told: dict[str, Any] = {name: text for name, text in answer.headers.items() if name.lower() != "link"}
    for name in [each for each in told if "pagin" in each.lower()]:
        with suppress(ValueError, RecursionError):
            told[name] = json.loads(told[name])
    page = page_of(reply, lists, told)
    if found := _RANGE.search(answer.headers.get("Content-Range", "")):
        page.totals["Content-Range"] = page.stated_total = int(found[1])
    if answer.is_partial:
        page.hint = "206 Partial Content"
    if not get.paging.next and "Link" not in answer.headers:
        asked = page_of(dict(parse_qsl(get.path.partition("?")[2])), lists)
        page.hint = page.hint or asked.hint
    if dict(_links(answer)).keys() & {"prev", "previous"}:
        page.earlier = "Link"
    return page


def _misspelt(dotted: str, page: Any) -> str | None:
    steps = []
    for step in dotted.split("."):
        names = [str(key) for key in page] if isinstance(page, dict) else []
        if (name := step if step in names else near_miss(step, names)) is None:
            return None
        steps.append(name)
        page = page.get(name)
    return f"`{'.'.join(steps)}` is set" if page else None


def _has_more(paging: Paging, page: Any, items: Any, count: int) -> bool:
    if not isinstance(items, list):
        raise EvidenceError("a numbered page is not a list; name its list in `items`")
    if not paging.pages:
        return bool(items)
    total = field_of(page, paging.pages)
    if type(total) is not int:
        raise EvidenceError(f"the answer has no number `{paging.pages}`")
    return count < total


def _named_next(paging: Paging, page: Any, first: str, answered: str) -> str | None:
    following = field_of(page, paging.next) if paging.next else None
    if following is ABSENT or not following:
        return None
    if paging.cursor and type(following) in (str, int):
        return _with_query(first, paging.cursor, following)
    if not isinstance(following, str):
        raise EvidenceError(f"`{paging.next}` is neither a link nor a cursor")
    return joined(answered, following)


def _linked_next(answer: Answer) -> str | None:
    return next((joined(answer.url, link) for relation, link in _links(answer) if relation == "next"), None)


def _links(answer: Answer) -> Iterator[tuple[str, str]]:
    for link, parameters in _LINK.findall(answer.headers.get("Link", "")):
        if relation := _RELATION.search(parameters):
            yield from ((each, link) for each in (relation[1] or relation[2] or "").lower().split())


def _with_query(url: str, name: str, value: object) -> str:
    start, _, query = url.partition("?")
    kept = [part for part in query.split("&") if part and unquote_plus(part.partition("=")[0]) != name]
    return f"{start}?" + "&".join([*kept, f"{quote(name)}={quote(str(value), safe='', errors='replace')}"])
