// Lists are paged, so the size of the document does not depend on the size of the report.
// A list keeps its search, filters and page in the address, under its noun, so that Back and a reload find them.
const PAGE_SIZE = 50;
const searchTexts = new WeakMap();

// `noun` says what the items are, and `cells` maps a column's title to its cell. `search` gives what an item is found
// by, `filters` map a name to an item's value, and `key` tells an item from the others while the list changes.
function list(noun, items, cells, { search, filters = {}, key, empty = "None.", size = PAGE_SIZE, start = 0, render } = {}) {
  const setting = (name) => `${noun}.${name}`.toLowerCase().replaceAll(" ", "-");
  const chosen = (name) => route[setting(name)] ?? "";
  const choose = (name) => (event) => amendRoute({ [setting(name)]: event.target.value, [setting("page")]: null });
  if (!items.length) return el("p.muted", empty);

  const words = search ? chosen("search").toLowerCase().split(/\s+/).filter(Boolean) : [];
  const tests = Object.entries(filters).filter(([name]) => chosen(name)).map(([name, valueOf]) => [valueOf, chosen(name)]);
  const fits = (item) => tests.every(([valueOf, value]) => valueOf(item) === value) && words.every((word) => searchText(item, search).includes(word));
  const matches = items.filter(fits), pages = Math.ceil(matches.length / size);
  const page = Math.max(1, Math.min(pages, parseInt(chosen("page")) || Math.floor(start / size) + 1));
  const first = (page - 1) * size, shown = matches.slice(first, first + size);

  const input = search && set(el("input"), { type: "search", placeholder: "Search (press /)", ariaLabel: "Search", value: chosen("search"), oninput: choose("search") });
  const selects = Object.entries(filters).map(([name, valueOf]) => choice(name, items.map(valueOf), chosen(name), choose(name)));
  const turn = (label, to) => set(el("button", label), { disabled: to < 1 || to > pages, onclick: () => amendRoute({ [setting("page")]: String(to) }) });
  const pager = pages > 1 && [turn("Previous", page - 1), turn("Next", page + 1)];
  const range = pager ? `${number(first + 1)} to ${number(first + shown.length)} of ` : "";
  const extent = matches.length < items.length ? `${number(matches.length)} matching, out of ${counted(items.length, noun)}` : counted(items.length, noun);
  const tools = (input || selects.length > 0 || pager) && el("div.tools", input, selects, set(muted(range + extent), { role: "status" }), pager);
  const rows = shown.map((item) => set(render ? render(item) : row(item, cells), { key: key?.(item) }));
  return set(el("div", tools, render ? set(el("div", rows), { key: "rows" }) : table(cells, rows)), { key: noun });
}

function searchText(item, search) {
  if (!searchTexts.has(item)) searchTexts.set(item, wordsIn(search(item)).toLowerCase());
  return searchTexts.get(item);
}

// The chosen value stays on offer when no item has it any more, or the list would be empty for no visible reason.
function choice(name, values, value, onchange) {
  const option = (text, each) => set(el("option", text), { value: each, key: each });
  const offered = [...new Set(values).add(value)].filter(Boolean).sort();
  return set(el("select", option(`${name}: all`, ""), offered.map((each) => option(each, each))), { ariaLabel: name, value, onchange });
}

// On a narrow screen each cell stands on a line of its own, beside its column's title.
function row(item, cells) {
  return el("tr", Object.entries(cells).map(([title, draw]) => {
    const content = el("div", draw(item)), cell = el("td", content.textContent ? content : null);
    cell.dataset.title = title;
    return cell;
  }));
}

function table(cells, rows) {
  const head = el("thead", el("tr", Object.keys(cells).map((title) => set(el("th", title), { scope: "col" }))));
  return set(el("div.scroll", el("table", head, el("tbody", rows))), { key: "rows" });
}
