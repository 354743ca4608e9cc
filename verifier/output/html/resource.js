function resourceView(scope) {
  if (!route.id) return [heading("Resources"), card("Worst first", resourceList(scope))];
  const [env] = scope, resource = resourceNamed(env, route.id), place = muted(["in ", environmentLink(env)]);
  if (!resource) {
    const why = blindness(env);
    return [heading(route.id, why && badge("unknown"), place), notice(why ? `The target was not observed: ${why}` : "This resource is not in the report.")];
  }
  const start = resource.findings.findIndex((each) => each.fingerprint === route.finding);
  const differences = resource.excused.filter((each) => !each.check), waivers = resource.excused.filter((each) => each.check);
  return [
    heading(nameOf(resource), verdictIn(env, resource.verdict), place),
    el("div", env.reasons.filter(isUndecided).map((each) => notice([el("b", each.code), ": ", prose(each.message)]))),
    route.finding && start < 0 ? absentFinding(env, resource) : null,
    list("finding", resource.findings, {}, { start, empty: "No findings.", key: (each) => each.fingerprint, render: (each) => findingCard(env, resource, each) }),
    advisoryCard(env, (env.report.advisories ?? []).filter((each) => each.resource && idOf(each.resource) === idOf(resource))),
    differences.length > 0 && card("Excused differences", list("difference", differences, {
      Field: (each) => code(each.path), Desired: (each) => side(each, "desired"), Observed: (each) => side(each, "observed"), "Excusing rule": excuseText,
    })),
    waivers.length > 0 && card("Waived checks", list("waiver", waivers, { Check: (each) => code(each.check), Waiver: excuseText })),
    card("Evidence", resourceFacts(resource), drillDown("Raw YAML", resource)),
  ];
}

function absentFinding(env, resource) {
  const decision = decisionOn(env, { fingerprint: route.finding });
  if (env.doubted || resource.findings.some(isUndecided)) return notice("Evidence is lacking, so it is not known whether the linked finding is still there.");
  if (decision?.state === "deviating") return remark(["The linked finding is excused. ", decisionText(env, decision)]);
  return remark("The linked finding is closed or excused in this report.");
}

function resourceFacts(resource) {
  const seen = cited(resource, "observation")[0] ?? {};
  return facts({
    ...declarationFacts(resource),
    "Probed from": joined([seen.probedFrom, seen.probedFrom && time(seen.time)]), Address: code(seen.address), Resolver: seen.resolver,
    "Version read": code(seen.resourceVersion), Checks: joined(resource.predicates),
  });
}

function resourceList(scope) {
  const named = new Map(scope.map((env) => [env.name, env])), envOf = (resource) => named.get(resource.environment);
  return list("resource", scope.flatMap((env) => env.resources).sort(byVerdict), {
    Resource: (each) => [el("span.name", link(resourceRoute(envOf(each), each), nameOf(each))), scope.length > 1 && below(each.environment)],
    Verdict: (each) => verdictIn(envOf(each), each.verdict),
    Findings: (each) => findingsInBrief(envOf(each), each),
  }, {
    size: scope.length === 1 && route.view === "environment" ? 25 : PAGE_SIZE,
    key: (each) => `${each.environment} ${idOf(each)}`,
    search: (each) => [
      nameOf(each), each.group, each.environment, each.verdict, each.findings.map(findingWords),
      each.excused.map((one) => [one.path, one.check, one.rule, one.reason, one.owner]), each.evidence.map((one) => [one.file, one.chain]),
    ],
    filters: { Verdict: (each) => each.verdict, Kind: (each) => each.kind, Namespace: (each) => each.namespace },
    empty: scope.some((env) => env.sawSomething) ? "This page lists no resources." : "No resource was observed.",
  });
}

function findingsInBrief(env, { findings, excused }) {
  const [first] = findings, cause = first && cited(first, "cause").find((each) => each.reason);
  const writers = first ? cited(first, "manager").map((each) => each.name) : [], decision = first && decisionOn(env, first);
  const waived = excused.filter((each) => each.check).length;
  const rest = joined([
    writers.length && `written by ${joined(writers, " and ")}`,
    decision && `decision: ${decision.decision}`,
    findings.length > 1 && counted(findings.length - 1, "more finding"),
    excused.length > waived && counted(excused.length - waived, "excused difference"),
    waived && counted(waived, "waived check"),
  ], " \u00b7 ");
  return [first && (cause ? causeText(cause) : headline(first)), below(rest)];
}
