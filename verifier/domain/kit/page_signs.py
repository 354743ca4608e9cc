"""Whether a reply shows that it holds only a part of a list.

A message names the field that shows it and never its value, since a cursor or a link may hold a key.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

# Names are matched in lower case and without punctuation, so `hasMore`, `has_more` and `X-Has-More` are one.
_PREFIX = r"(x|wp|ms|odata|hydra|pagination|paging|pager)*"
_NOUNS = "count|number|num|nb|of|size|items?|results?|records?|elements?|entries|rows?|objects?|resources?|hits|matches"
_NOUNS += "|found|paged|docs|documents|available|estimated?|value|matching|matched|list|full|grand|overall"
_MORE = re.compile(r".*(has|is|are)(more|next).*|x?more.*|.*(truncated|limitexceeded|exceeded.*limit).*")
_PARTIAL = re.compile(r"x?(is|has|results?|response|data|list)*(incomplete|partial).*")
_LAST = re.compile(r"x?(is|list)?(last(page)?|done|complete|finished|eof|end(of.*)?)")
_NEXT = re.compile(rf"{_PREFIX}(next(page|link|ur[il]|token|cursor|marker)*|continu.*|lastevaluated.*|resumptiontoken)")
_NOT_A_PAGE = frozenset({"sync", "run", "at", "time", "date", "update", "refresh", "poll", "retry", "reset", "cache"})
_CURSOR = re.compile(
    rf"{_PREFIX}((end|last|after|page|scroll)?cursor(mark)?|(search|starting)?after|(page|skip|resume)?token"
    r"|marker|bookmark|scroll(id|param|token)|pagedresultscookie|page(state|handle))"
)
_EARLIER = re.compile(rf"{_PREFIX}((has)?prev(ious)?(page|link|ur[il])*|offset|skip|startat)")
_PAGES = re.compile(rf"{_PREFIX}((total|num|nb|numberof)?pages(count|total)?|(total)?pagecount|(last|max|total)page)")
_NUMBER = re.compile(rf"{_PREFIX}(current)?page(number|num|no)?")
_LIMIT = re.compile(rf"{_PREFIX}(limit|(items)?perpage|page(size|len)|max(results|items|keys)?|top)")
_HOLDER = re.compile(
    r"(x|response|result|list)?(meta(data)?|pag(e|es|er|ing|ination))?(info|data)?|links|cursors?|total"
    r"|summary|(search|query)(info(rmation)?|meta(data)?)"
)
_TOTAL_OF_ITEMS = re.compile(r"total(count|results|items|records|elements|entries|hits|matches)")
_FAULT = re.compile(
    r"x?(has|is)?(partial)?(errors?|error(messages?|code)|failures?|failed|exceptions?|timedout|terminatedearly"
    r"|(unreachable|unavailable)(locations|regions|zones|nodes|shards)?|failed(locations|regions|zones|nodes|shards))"
)
_NO_FAULT = frozenset({"false", "null", "none", "ok", "success", "noerror"})
_OUTCOME = re.compile(r"x?(status|result|outcome)")
_BAD_OUTCOME = re.compile(r"error|fail(ed|ure)?|partial.*|incomplete|truncated|timeout|timedout")
_PAGED_LINK = re.compile(r"[?&][^=&?]{0,20}(page|cursor|offset|after|marker|token|skip|start)", re.IGNORECASE)
_OTHER_LINK = re.compile(r"self|first|last|prev|current|before|start|request|^(href|ur[il]|id|path|link)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@dataclass(slots=True)
class ReplyPage:
    """What one reply says about its list. Each text is the name of the field that says so."""

    count: int
    goes_on: str | None = None
    """A flag or a number of remaining items that says there is more. No other field can overrule it."""
    fault: str | None = None
    """An error or a time-out beside the list."""
    size: str | None = None
    """A `size` above the number of items. It may be the size of the whole list or of a page."""
    next: str | None = None
    hint: str | None = None
    """A cursor or a full page, which a last page may show too."""
    earlier: str | None = None
    is_last: bool = False
    has_no_next: bool = False
    totals: dict[str, int] = field(default_factory=dict)
    stated_total: int | None = None
    """A number that the reply calls a total. One that is only called `count` may count just this page."""
    page_counts: dict[str, int] = field(default_factory=dict)
    page_numbers: dict[str, int] = field(default_factory=dict)


def sign_of_more_pages(replies: Iterable[tuple[Any, Mapping[str, int]]]) -> str | None:
    """A sentence that says why these replies, in any order, do not hold a whole list. None if nothing shows that.

    Each reply comes with the length of each list of objects in it, by dotted name. One with no list is passed over.
    """
    alike: dict[tuple[str, ...], list[ReplyPage]] = {}
    for reply, lists in replies:
        if lists:
            alike.setdefault(tuple(lists), []).append(page_of(reply, lists))
    return next(filter(None, map(sign_among, alike.values())), None)


def page_of(reply: Any, lists: Mapping[str, int], headers: Mapping[str, Any] | None = None) -> ReplyPage:
    """`lists` has the length of each list of objects in the reply, by its dotted name."""
    page = ReplyPage(sum(lists.values()))
    around = {_flat(part) for name in lists for part in name.split(".")[:-1]}
    nouns = {_flat(name.rpartition(".")[2]).removesuffix("s"): count for name, count in lists.items()}
    for path, value in (*_leaves(reply, (), lists), *_leaves(headers, (), {})):
        _note_pointer(page, path, value)
        holders, name = [_flat(each) for each in path[:-1]], _flat(path[-1])
        # A field under an unrelated key, such as `stats.total`, is not about the list.
        foreign = [each for each in holders if each not in around and not _HOLDER.fullmatch(each)]
        if _is_fault(foreign, name, value):
            page.fault = ".".join(path)
        counts_items = not foreign or (len(foreign) == 1 and _TOTAL_OF_ITEMS.fullmatch(name))
        if (number := _number(value)) is not None and counts_items:
            _note_number(page, ".".join(path), holders[-1] if name == "value" and holders else name, number, nouns)
    return page


def sign_of_more(pages: Sequence[ReplyPage], *, followed: bool = False) -> str | None:
    """For pages that were read one after another. `followed` means that the way of paging has shown the end."""
    count, last = sum(page.count for page in pages), pages[-1]
    for page in pages:  # A total that fell on the way means that the pages shifted.
        if page.fault:
            return f"`{page.fault}` shows that the answer failed, at least in part"
        for name, total in page.totals.items():
            if total > count:
                return f"`{name}` counts more objects than the {count} that were read"
    for name, number in (last.page_counts | last.page_numbers).items():
        if number > len(pages):
            return f"`{name}` shows more pages than the {len(pages)} read"
    counted = last.stated_total == count
    settled = counted or last.is_last or last.has_no_next or len(pages) in last.page_counts.values()
    sign = last.goes_on
    if not followed:
        sign = sign or (None if last.is_last else last.next) or (None if settled else last.hint)
        sign = sign or (None if counted else pages[0].earlier)
        sign = sign or (None if settled or last.page_numbers else last.size)
    return sign and f"`{sign}` shows that there are more pages"


def sign_among(pages: Sequence[ReplyPage]) -> str | None:
    """For replies in no known order. Only their counts can show that none is missing between them."""
    if failed := [page for page in pages if page.fault]:
        return sign_of_more(failed[:1])
    by_size: dict[tuple[int, int], list[ReplyPage]] = {}
    for page in pages:
        size = max(page.totals.values(), default=0), max(page.page_counts.values(), default=0)
        by_size.setdefault(size, []).append(page)
    for (total, page_count), group in by_size.items():
        adds_up = sum(page.count for page in group) == total if total else len(group) == page_count
        if not (len(group) > 1 and adds_up and any(not (page.goes_on or page.next) for page in group)):
            for page in group:
                if sign := sign_of_more([page]):
                    return sign
    return None


def _leaves(value: Any, path: tuple[str, ...], lists: Mapping[str, int]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and (value or not path):
        for key, inner in value.items():
            if ".".join(below := (*path, str(key))) not in lists:
                yield from _leaves(inner, below, lists)
    elif path and isinstance(value, list) and any(isinstance(each, dict) for each in value):
        if _FAULT.fullmatch(_flat(path[-1])):
            yield path, True
        for link in (each for each in value if isinstance(each, dict)):
            if isinstance(relation := link.get("rel") or link.get("relation"), str):
                yield (*path, relation), link.get("href") or link.get("url") or link.get("uri")
    elif path:
        yield path, value


def _is_fault(foreign: Sequence[str], name: str, value: Any) -> bool:
    text, number = _flat(str(value)), _number(value)
    if foreign == ["shards"]:
        return name == "failed" and bool(number)
    if not foreign and name in ("ok", "success", "succeeded"):
        return text == "false"
    if not foreign and _OUTCOME.fullmatch(name):
        return bool(_BAD_OUTCOME.fullmatch(text))
    # A number, as in `failed: 3`, may count the objects that are in that state.
    says_so = bool(value) and number is None and text not in _NO_FAULT
    return says_so and bool(_FAULT.fullmatch(foreign[0] if foreign else name)) and (not foreign or name == "message")


def _note_pointer(page: ReplyPage, path: tuple[str, ...], value: Any) -> None:
    label, name = ".".join(path), _flat(path[-1])
    flag = {"true": True, "false": False}.get(str(value).lower())
    is_set = bool(value) and str(value).lower() not in ("0", "-1", "false", "null", "none")
    is_number = _number(value) is not None
    if flag is not None and (_MORE.fullmatch(name) or _LAST.fullmatch(name)):
        if flag is bool(_MORE.fullmatch(name)):
            page.goes_on = label
        else:
            # A reply that is merely `done`, or not `truncated`, may still have a next page.
            page.is_last |= bool(re.search("more|next|last|istruncated", name))
            page.has_no_next = True
    elif (flag or (is_set and isinstance(value, list))) and _PARTIAL.fullmatch(name):
        page.goes_on = label
    elif any(map(_is_next, path)):
        page.has_no_next |= not is_set
        if is_set and is_number and not name.endswith("page"):
            page.hint = label
        elif is_set:
            page.next = label
    elif is_set and _EARLIER.fullmatch(name) and (is_number or name != "offset"):
        page.earlier = label
    elif is_set and (_CURSOR.fullmatch(name) or name == "offset" or _links_to_a_page(path, value)):
        page.hint = label


def _is_next(key: str) -> bool:
    words = {word.lower() for word in _WORD.findall(key)}
    return bool(_NEXT.fullmatch(_flat(key))) or ("next" in words and not words & _NOT_A_PAGE)


def _links_to_a_page(path: tuple[str, ...], value: Any) -> bool:
    names = [_flat(each) for each in path]
    name = names[-2] if len(names) > 1 and names[-1] in ("href", "url") else names[-1]
    is_link = isinstance(value, str) and " " not in value
    return is_link and bool(_PAGED_LINK.search(value)) and not _OTHER_LINK.search(name)


def _note_number(page: ReplyPage, label: str, name: str, number: int, nouns: Mapping[str, int]) -> None:
    if _PAGES.fullmatch(name):
        page.page_counts[label] = number
    elif _NUMBER.fullmatch(name):
        page.page_numbers[label] = number
    elif _LIMIT.fullmatch(name):
        page.hint = page.hint or (label if 0 < number == page.count else None)
    elif name == "size":
        page.size = label if number > page.count else None
    else:
        noun = next((each for each in nouns if each and each in name), None)
        rest = re.sub(rf"^{_PREFIX}|{_NOUNS}", "", re.sub(f"{noun}s?", "", name) if noun else name)
        if rest == "remaining" and number > 0:
            page.goes_on = label
        elif rest in ("total", "filtered", "totalfiltered") or (
            not rest and re.search("count|found|hits|num|full|match", name)
        ):
            # A total may count only one of several lists, so the items of the others are added to it.
            page.totals[label] = number + (page.count - nouns[noun] if noun else 0)
            if rest:
                page.stated_total = page.totals[label]
            # If there is a filtered total, only that one says how many items the pages hold.
            page.totals = {key: each for key, each in page.totals.items() if "filtered" in key.lower()} or page.totals


def _number(value: Any) -> int | None:
    return int(value) if type(value) in (int, str) and re.fullmatch(r"[0-9]{1,18}", str(value)) else None


def _flat(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
