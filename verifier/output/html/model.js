// The data that entry.py writes, as the views use it.
const IN_PROGRESS = ["apply-started", "applied", "failed", "verification-started"];
const byVerdict = (a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict);
const nameOf = (resource, kind = resource.kind) => joined([kind, resource.namespace, resource.name], "/");
const idOf = (resource) => nameOf(resource, joined([resource.kind, resource.group], "."));
const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) ?? 0), 0);
const isUndecided = (each) => ["unknown", "refused"].includes(each.verdict);

// `silence` is set while a served page gets no answer.
const data = { build: null, heads: [], parts: {}, silence: null };
const unpacked = new WeakMap();
let environments = [];

// An integer that a double cannot hold keeps its digits, or two different values would look the same.
function parsed(text) {
  const exact = (_, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value);
  return JSON.parse(text, JSON.rawJSON && /[ \[]-?\d{16}/.test(text) ? exact : undefined);
}

// An answer leaves out the parts that the page already has.
function take(answer) {
  const tags = answer.environments.flatMap((each) => [each.report, each.history]).filter(Boolean);
  const parts = tags.map((tag) => [tag, answer.parts[tag] ?? data.parts[tag]]);
  if (parts.some(([, part]) => !part)) throw new Error("its answer is incomplete");
  set(data, { build: answer.build, heads: answer.environments, parts: Object.fromEntries(parts) });
}

function arrange() {
  environments = data.heads.map(environmentOf).sort(byVerdict);
}

function environmentOf({ row, run, report: reportTag, history: historyTag }) {
  const part = data.parts[reportTag], history = data.parts[historyTag] ?? {};
  if (part && !unpacked.has(part)) unpacked.set(part, unpack(part, row.name));
  const { resources = [], findings = [] } = unpacked.get(part) ?? {};
  const report = part && { ...part, ...run }, reasons = report?.findings ?? row.reasons ?? [];
  const recorded = new Map((history.findings ?? []).map((each) => [each.fingerprint, each]));
  const verdict = data.silence ? "unknown" : row.verdict;
  // Nothing is green in an environment whose evidence as a whole is in doubt.
  const doubted = Boolean(data.silence) || !row.sawSomething || (report ? reasons.some(isUndecided) : isUndecided(row));
  return { ...row, verdict, report, history, resources, findings, reasons, recorded, doubted };
}

function unpack(part, environment) {
  const resources = part.resources.map((each) => ({ ...(Array.isArray(each) ? plainResource(each, part.shared) : each), environment })).sort(byVerdict);
  return { resources, findings: resources.flatMap((resource) => resource.findings.map((each) => ({ ...each, resource }))) };
}

function plainResource([group, kind, namespace, name, predicates, citations], shared) {
  const given = (entries) => Object.fromEntries(Object.entries(entries).filter(([, value]) => value !== null));
  const evidence = citations.map(([at, file, line, resourceVersion]) => ({ ...shared[at], ...given({ file, line, resourceVersion }) }));
  return { group, kind, namespace, name, verdict: "converged", findings: [], excused: [], predicates: shared[predicates], evidence };
}

const across = (scope, itemsOf) => scope.flatMap((env) => (itemsOf(env) ?? []).map((item) => ({ ...item, env })));
const cited = (subject, type) => subject.evidence.filter((each) => each.type === type);
const environmentLink = (env) => link({ view: "environment", env: env.name }, env.name);
const changeLink = (env, plan) => link({ view: "change", env: env.name, id: plan }, plan);
const resourceRoute = (env, resource, finding) => ({ view: "resource", env: env.name, id: idOf(resource), finding });
const ownerOf = (env) => env.owner ?? "No owner named";
const badgeIn = (env, tone, text = tone) => badge(tone === "converged" && env.doubted ? "neutral" : tone, text);
const verdictIn = (env, verdict) => badgeIn(env, verdict, data.silence ? `was ${verdict}` : verdict);
const hasGaps = (env) => isUndecided(env) || env.counts.unknown > 0 || env.reasons.some(isUndecided) || env.findings.some(isUndecided);

// The record of a plan names a resource without its group.
function resourceNamed(env, name) {
  return env.resources.find((each) => idOf(each) === name) ?? env.resources.find((each) => nameOf(each) === name);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return [...groups];
}

const verdictCounts = (items) => Object.fromEntries(grouped(items, (each) => each.verdict).map(([verdict, some]) => [verdict, some.length]));
