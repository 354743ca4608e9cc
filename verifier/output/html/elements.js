// Every element is made here, and text enters the page only as text nodes.
const VERDICTS = ["refused", "drift", "unknown", "pending", "converged"];
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}]/gu;
const visible = (value) => String(value).replace(INVISIBLE, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

// Absent children are left out.
function filled(node, children) {
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

// `spec` is a tag with classes, such as "p.muted".
function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return filled(node, children);
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return filled(node, children);
}

const set = Object.assign;
const muted = (text) => el("span.muted", text);
const below = (text) => (text ? el("div.muted.small", text) : null);
const code = (text) => (text ? el("code", text) : null);
const badge = (tone, text = tone) => el(`span.badge.${VERDICTS.includes(tone) ? tone : "neutral"}`, text);
const digest = (text) => (text ? set(code(text.replace(/^sha256:/, "").slice(0, 12)), { title: text }) : null);
const address = (route) => "#" + new URLSearchParams(Object.entries(route).filter(([, value]) => value));
const link = (route, ...content) => set(el("a", content), { href: address(route) });
const card = (title, ...content) => set(el("section.card", el("h2", title), content), { key: title });
const columns = (...cards) => el("div.columns", cards);
const notice = (text) => el("div.notice", typeof text === "string" ? prose(text) : text);
const remark = (text) => el("div.notice.remark", typeof text === "string" ? prose(text) : text);
const heading = (title, ...rest) => el("div.heading", el("h1", title), rest);
const tile = (label, value, ...details) => el("div.tile", el("h2", label), el("div.figure", value), details.map(below));
const tiles = (...content) => el("div.tiles", content);
const drillDown = (title, value) => el("details", el("summary", title), el("pre", yaml(value)));

// Messages mark commands and keys with backticks. Names and values never go through here.
const prose = (text) => text && text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code.quoted", part) : part));

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value && value.length !== 0);
  return el("dl", known.map(([name, value]) => set(el("div", el("dt", name), el("dd", value)), { key: name })));
}

// A page that is served over plain HTTP has no clipboard API, so the text is selected and copied the old way.
async function copy({ currentTarget: button }) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  const written = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
  button.textContent = written || document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

// Lines break between words, and not after the dashes of a flag.
function command(text) {
  const words = text.split(/( )/).map((word) => (word.startsWith("--") ? el("span.nowrap", word) : word));
  return el("div.command", el("code", words), set(el("button", "Copy"), { onclick: copy }));
}
