// Numbers, times and values as text.
const number = (count) => count.toLocaleString("en");
const plural = (noun) => (noun.endsWith("ry") ? `${noun.slice(0, -1)}ies` : `${noun}s`);
const counted = (count, noun) => `${number(count)} ${count === 1 ? noun : plural(noun)}`;
const joined = (parts, between = ", ") => parts.filter(Boolean).join(between);
const time = (text) => (text ? text.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC") : null);
const placeOf = (cited) => (cited?.file ? joined([cited.file, cited.line], ":") : null);
const tally = (counts) => joined(VERDICTS.map((each) => counts[each] && `${number(counts[each])}\u00a0${each}`));

function age(seconds) {
  if (seconds == null) return null;
  const unit = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([size]) => seconds >= size);
  return `${unit ? counted(Math.floor(seconds / unit[0]), unit[1]) : "under a minute"} old when judged`;
}

// Strings keep their quotes, so that "1" is not 1.
function yaml(value, indent = "") {
  if (JSON.isRawJSON?.(value)) return value.rawJSON;
  if (value === null || typeof value !== "object" || !Object.keys(value).length) return JSON.stringify(value);
  const lines = Object.entries(value).map(([key, inner]) => {
    const text = yaml(inner, indent + "  ");
    if (Array.isArray(value)) return `- ${text}`;
    const nested = inner && !JSON.isRawJSON?.(inner) && typeof inner === "object" && Object.keys(inner).length;
    return `${/^[a-z][\w./-]*$/i.test(key) ? key : JSON.stringify(key)}:${nested ? `\n${indent}  ` : " "}${text}`;
  });
  return lines.join(`\n${indent}`);
}

// All the texts and numbers inside a value, for a search.
function wordsIn(value) {
  if (value == null || typeof value === "boolean") return "";
  return typeof value === "object" ? Object.values(value).map(wordsIn).join(" ") : String(value);
}
