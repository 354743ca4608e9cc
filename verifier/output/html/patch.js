// Brings the document in line with a newly drawn tree. Nodes that stay keep their focus, selection and scroll.
const HANDLERS = ["onclick", "oninput", "onchange"];

// A node is known by its `key`, or else by its place among the siblings of its tag and first class.
function identities(nodes) {
  const counts = new Map();
  return nodes.map((node) => {
    const name = `${node.nodeName} ${node.classList?.[0]} ${node.key ?? ""}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${counts.get(name)} ${name}`;
  });
}

function patchChildren(parent, wanted) {
  const present = [...parent.childNodes];
  const known = new Map(identities(present).map((identity, at) => [identity, present[at]]));
  const nodes = identities(wanted).map((identity, at) => (known.has(identity) ? patched(known.get(identity), wanted[at]) : wanted[at]));
  const staying = new Set(nodes);
  present.filter((node) => !staying.has(node)).forEach((node) => node.remove());
  nodes.forEach((node, at) => parent.childNodes[at] === node || parent.insertBefore(node, parent.childNodes[at] ?? null));
}

function patched(node, wanted) {
  if (node instanceof Text) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  // Whether a section is open is the reader's choice.
  for (const name of node.getAttributeNames()) if (name !== "open" && !wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  for (const name of HANDLERS) node[name] = wanted[name];
  const { value } = wanted;
  patchChildren(node, [...wanted.childNodes]);
  if (node.matches("input, select") && node.value !== value) node.value = value;
  return node;
}

function patch(parent, ...content) {
  const focused = document.activeElement;
  patchChildren(parent, [...el("div", content).childNodes]);
  // A row that moved has lost the focus.
  if (focused?.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
}
