function resourceView(scope, route) {
  if (!route.id) return [heading("Resources"), card("Worst first", resourceList(scope))];
  const env = scope[0], resource = env.report?.resources.find((each) => idOf(each) === route.id);
  if (!resource) return [heading(route.id), notice("This resource is not in the report.")];
  const known = new Map((env.history.findings ?? []).map((each) => [each.fingerprint, each]));
  const start = resource.findings.findIndex((each) => each.fingerprint === route.finding);
  const declared = placeOf(resource.evidence.find((each) => each.type === "declaration"));
  return [
    heading(nameOf(resource), badge(resource.verdict), muted(["in ", environmentLink(env)])),
    route.finding && start < 0 ? notice("The linked finding is closed or excused in this report.") : null,
    list(resource.findings, {}, {
      start, empty: "No findings.",
      render: (each) => findingCard(env, resource, each, known.get(each.fingerprint), each.fingerprint === route.finding),
    }),
    advisoryCard((env.report.advisories ?? []).filter((each) => each.resource && idOf(each.resource) === route.id)),
    card("Excused differences", list(resource.excused, {
      Field: (each) => code(each.path ?? each.check), Desired: (each) => side(each, "desired"), Observed: (each) => side(each, "observed"),
      "Excusing rule": (each) => [each.reason, below([each.rule, each.file && [each.file, each.line].filter(Boolean).join(":"), each.owner, each.expires && `until ${each.expires}`].filter(Boolean).join(", "))],
    })),
    card("Evidence", facts({ Declared: code(declared), Checks: resource.predicates.join(", ") }), drillDown("Raw YAML", resource)),
  ];
}

function side(difference, name) {
  const value = difference[name], other = difference[name === "desired" ? "observed" : "desired"];
  if (value === null && difference.check) return null;
  if (value === null && difference.code !== "changed") return el("pre.muted", name === "desired" ? "not declared" : "not seen");
  if (typeof value !== "string" || !value.includes("\n")) return el("pre", yaml(value));
  const shared = new Set(typeof other === "string" ? other.split("\n") : []);
  return el("pre", value.split("\n").map((line) => [shared.has(line) ? line : el("mark", line), "\n"]));
}

function findingCard(env, resource, finding, recorded, chosen) {
  const cited = (type) => finding.evidence.filter((each) => each.type === type);
  const rules = [...cited("check"), ...cited("rule")].map((each) => `${each.policy}#${each.name}`);
  const node = el(`section.card.finding${chosen ? ".chosen" : ""}`,
    el("div.heading", badge(finding.verdict, finding.code), el("h3", code(finding.path), " ", finding.message),
      link(resourceRoute(env, resource, finding.fingerprint), "Link to this finding")),
    (finding.desired !== null || finding.observed !== null) &&
      columns(el("div", el("h2", "Desired"), side(finding, "desired")), el("div", el("h2", "Observed"), side(finding, "observed"))),
    facts({
      "Next step": finding.nextStep, Owner: recorded?.owner ?? ownerOf(env), Source: code(placeOf(cited("declaration")[0])),
      "Written by": cited("manager").map((each) => [each.name, time(each.time)].filter(Boolean).join(", ")).join("; "),
      Cause: cited("cause").map((each) => [each.reason, each.message].filter(Boolean).join(": ")).join("; "),
      Created: cited("creation").map((each) => [each.manager, time(each.time)].filter(Boolean).join(", ")).join("; "),
      Rule: rules.join(", "), "Cost to change": finding.cost, "First seen": time(recorded?.firstSeen),
    }),
    drillDown("Evidence", finding.evidence));
  return set(node, { tabIndex: -1 });
}
