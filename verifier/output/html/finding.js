// One finding, and the texts that lists give of findings and excuses.
const COSTS = { "in-place": "It changes in place", restart: "It restarts the workload", replace: "The object must be replaced" };

const headline = (finding) => [code(finding.path), " ", prose(finding.message)];
const recordedLink = (env, each) => (each.resource ? link(resourceRoute(env, each.resource, each.fingerprint), each.name) : each.name);
const excuseText = (each) => [prose(each.reason), below(joined([each.rule, placeOf(each), each.owner, each.expires && `until ${each.expires}`]))];
const lines = (texts) => texts.filter(Boolean).map((text) => el("div", text));

function findingWords(finding) {
  const { code, verdict, path, message, fingerprint, desired, observed } = finding;
  const names = finding.evidence.map((each) => [each.name, each.manager, each.reason, each.message, each.policy, each.file]);
  return [code, verdict, path, message, fingerprint, desired, observed, names];
}

function causeText({ reason, message, count, noun, example }) {
  const which = count > 1 ? `${counted(count, noun)}, such as` : noun;
  return [reason && [el("b", reason), ": "], prose(message), count > 0 && muted(` (${which} ${example})`)];
}

// Where a resource or a field is declared, and through which applications it is deployed.
function declarationFacts(subject) {
  const declared = cited(subject, "declaration")[0] ?? {};
  return {
    Source: code(placeOf(declared)),
    "Deployed through": (declared.chain ?? declared.application)?.split(" > ").map((each, at) => [at > 0 && " \u2192 ", code(each)]),
    Rendered: joined([declared.tool, declared.chart && `chart ${declared.chart}`, declared.template, declared.revision && `revision ${declared.revision}`]),
  };
}

function side(difference, name) {
  const value = difference[name], other = difference[name === "desired" ? "observed" : "desired"];
  if (value === null && difference.code !== "changed") return el("pre.muted", name === "desired" ? "not declared" : "not seen");
  if (typeof value !== "string" || !value.includes("\n")) return el("pre", yaml(value));
  const shared = new Set(typeof other === "string" ? other.split("\n") : []);
  return el("pre", value.split("\n").map((line) => [shared.has(line) ? line : el("mark", line), "\n"]));
}

function findingCard(env, resource, finding) {
  const recorded = env.recorded.get(finding.fingerprint), decision = decisionOn(env, finding), step = stepFor(env, finding);
  const rules = [...cited(finding, "check"), ...cited(finding, "rule")];
  const node = el(`section.card.finding${finding.fingerprint === route.finding ? ".chosen" : ""}`,
    el("div.heading", badge(finding.verdict, finding.code), el("h3", headline(finding)),
      set(link(resourceRoute(env, resource, finding.fingerprint), "Link to this finding"), { className: "small" })),
    (finding.desired !== null || finding.observed !== null) &&
      columns(el("div", el("h2", "Desired"), side(finding, "desired")), el("div", el("h2", "Observed"), side(finding, "observed"))),
    facts({
      Cause: lines(cited(finding, "cause").map(causeText)),
      "Written by": lines(cited(finding, "manager").map((each) => joined([each.name, time(each.time)]))),
      Created: lines(cited(finding, "creation").map((each) => joined([time(each.time), each.manager && `${each.sure ? "by" : "probably by"} ${each.manager}`]))),
      Decision: decision && decisionText(env, decision),
      "Next step": [prose(step.text), step.command && command(step.command)],
      Owner: recorded?.owner ?? ownerOf(env),
      ...declarationFacts(finding),
      Rule: lines(rules.map((each) => [code(`${each.policy}#${each.name}`), each.expired && ` expired on ${each.expired}`])),
      "Cost to change": COSTS[finding.cost],
      "First seen": recorded && joined([time(recorded.firstSeen), recorded.recurrences && `came back ${counted(recorded.recurrences, "time")}`]),
    }),
    drillDown("Evidence", finding.evidence));
  return set(node, { tabIndex: -1 });
}
