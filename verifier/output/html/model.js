// The data, and the wording that several views share.
const IN_PROGRESS = ["apply-started", "applied", "failed", "verification-started"];
const byVerdict = (a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict);
const nameOf = (resource, kind = resource.kind) => [kind, resource.namespace, resource.name].filter(Boolean).join("/");
const idOf = (resource) => nameOf(resource, resource.group ? `${resource.kind}.${resource.group}` : resource.kind);
const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) ?? 0), 0);

// An integer that a double cannot hold keeps its digits, or two different values would look the same.
function parsed(text) {
  const exact = (_, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value);
  return JSON.parse(text, JSON.rawJSON && /[ \[]-?\d{16}/.test(text) ? exact : undefined);
}

const { environments: heads, parts } = parsed(document.getElementById("data").textContent);
const whole = (each) => (Array.isArray(each) ? { group: each[0], kind: each[1], namespace: each[2], name: each[3], verdict: "converged", findings: [], excused: [], predicates: [], evidence: [] } : each);
const environments = heads
  .map(({ row, run, report, history }) => ({ ...row, report: report && { ...parts[report], ...run, resources: parts[report].resources.map(whole) }, history: parts[history] ?? {} }))
  .sort(byVerdict);
const across = (scope, itemsOf) => scope.flatMap((env) => (itemsOf(env) ?? []).map((item) => ({ ...item, env })));
const resourcesOf = (scope) => across(scope, (env) => env.report?.resources).sort(byVerdict);
const environmentLink = (env) => link({ view: "environment", env: env.name }, env.name);
const resourceRoute = (env, resource, finding) => ({ view: "resource", env: env.name, id: idOf(resource), finding });
const reasonsOf = (env) => env.report?.findings ?? env.reasons ?? [];
const ownerOf = (env) => env.owner ?? "No owner named";
const placeOf = (cited) => (cited?.file ? cited.file + (cited.line ? `:${cited.line}` : "") : null);

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return [...groups];
}

// The step for the finding that decides the verdict.
function nextStep(env) {
  if (env.verdict === "converged") return null;
  const decides = (each) => each.verdict === env.verdict, resource = env.report?.resources.find(decides);
  const general = reasonsOf(env).find(decides) ?? (resource ? null : env.reasons?.[0]);
  return general ? general.nextStep : resource && `${nameOf(resource)}: ${resource.findings.find(decides)?.nextStep}`;
}

function hasGaps(env) {
  const undecided = (each) => ["unknown", "refused"].includes(each.verdict);
  const findings = [...reasonsOf(env), ...(env.report?.resources ?? []).flatMap((each) => each.findings)];
  return undecided(env) || env.counts?.unknown > 0 || findings.some(undecided);
}

function coverage(env) {
  const { expected, observed } = env.coverage ?? {};
  if (!expected) return muted("Nothing compared");
  return el("span.nowrap", set(el("progress"), { max: expected, value: observed ?? 0, ariaHidden: "true" }), ` ${number(observed ?? 0)} of ${number(expected)}`);
}
