// With no environment chosen, it shows the worst.
function environmentView([env]) {
  const { report, history } = env, acts = env.verdict !== "converged", step = nextStep(env);
  const underWay = history.changes?.filter((each) => ["planned", "approved", ...IN_PROGRESS].includes(each.state));
  return [
    heading(env.name, badge(env.verdict), muted(env.tenant && `Tenant ${env.tenant}`)),
    el("div", environmentNotices(env)),
    tiles(coverageTiles([env]), tile("Who acts next", acts ? ownerOf(env) : "Nobody")),
    step && remark([el("b", "Next step"), " \u00b7 ", step]),
    card("Resources", resourceList([env])),
    advisoryCard(env, report?.advisories ?? []),
    columns(card("Revision and evidence", environmentFacts(env)), env.findings.length > 0 && card("Kinds of finding", kindList(env)), driftChart([env])),
    columns(underWay?.length > 0 && card("Changes under way", changeList(across([env], () => underWay))), deviationCard(env)),
    waiverCard(env),
    excusedObjectCard(env),
  ];
}

function environmentNotices(env) {
  const failure = blindness(env);
  const unchecked = grouped(env.report?.coverage.unchecked ?? [], (each) => each.message);
  const where = (entries) => {
    const resources = new Set(entries.flatMap((each) => each.resources ?? []));
    return resources.size ? `in ${counted(resources.size, "resource")}` : `by ${joined(entries.map((each) => each.check))}`;
  };
  // Where nothing was observed, the findings of the run mostly repeat why.
  const others = env.reasons.filter((each) => !failure || !each.message.includes(failure));
  return [
    failure && notice([el("b", "The target was not observed"), ": ", prose(failure), below(`Last observation: ${lastObservation(env)}`)]),
    others.map((each) => notice([el("b", each.code), ": ", prose(each.message), below([placeOf(each.evidence?.[0]), " ", prose(each.nextStep)])])),
    (env.report?.warnings ?? []).map(remark),
    unchecked.map(([message, entries]) => remark([`Not checked ${where(entries)}: `, prose(message), below(prose(entries[0].nextStep))])),
    (env.notChecked ?? []).map((each) => remark(`Not checked: ${each}`)),
    env.policies.unapplied?.length > 0 && remark(`Your policies that applied to nothing: ${joined(env.policies.unapplied)}`),
  ];
}

function environmentFacts(env) {
  const { report } = env, seen = report?.observation ?? {};
  const revision = env.desired.revision ?? report?.desired.sources?.find((each) => each.revision)?.revision;
  return facts({
    Revision: revision && code(typeof revision === "string" ? revision : yaml(revision)),
    Declaration: digest(env.desired.digest), Policies: digest(env.policies.digest),
    Target: seen.target?.server ?? seen.target?.url ?? seen.target?.uid,
    Evidence: env.sawSomething && seen.source && [seen.source, " ", digest(seen.digest)],
    "Last observation": lastObservation(env), Judged: time(report?.evaluatedAt),
    "Scope searched": report?.coverage.orphans && [prose(report.coverage.orphans), below("Where undeclared objects are looked for")],
  });
}

function kindList(env) {
  return list("kind", grouped(env.findings.toSorted(byVerdict), (each) => `${each.verdict} ${each.code}`), {
    Kind: ([, [one]]) => badge(one.verdict, one.code),
    Count: ([, some]) => `${counted(some.length, "finding")} in ${counted(new Set(some.map((each) => each.resource)).size, "resource")}`,
  }, { key: ([key]) => key });
}

function deviationCard(env) {
  const deviations = env.history.findings?.filter((each) => each.state === "deviating") ?? [];
  return deviations.length > 0 && card("Accepted deviations", list("deviation", deviations, {
    Resource: (each) => [recordedLink(env, each), below(code(each.path))],
    Reason: (each) => [each.decision.reason, below(`${each.owner ?? "No owner named"}, until ${each.decision.expires}`)],
  }, { key: (each) => each.fingerprint }));
}

function waiverCard(env) {
  const own = env.resources.flatMap((resource) => resource.excused.filter((each) => each.check).map((each) => ({ ...each, of: resource })));
  const waivers = [...own, ...(env.report?.excused.filter((each) => each.check) ?? [])];
  return waivers.length > 0 && card("Waived checks", list("waiver", waivers, {
    Resource: (each) => (each.of ? link(resourceRoute(env, each.of), nameOf(each.of)) : each.resource ?? "The whole environment"),
    Check: (each) => code(each.check), Waiver: excuseText,
  }, { size: 10 }));
}

function excusedObjectCard(env) {
  const excused = env.report?.excused.filter((each) => !each.check) ?? [];
  return excused.length > 0 && card("Excused objects", list("excused object", excused, {
    Object: (each) => each.resource, Difference: (each) => each.code, Rule: excuseText,
  }, { size: 10 }));
}

function advisoryCard(env, advisories) {
  const subject = (each) => (each.resource ? nameOf(each.resource) : "The whole environment");
  return advisories.length > 0 && card("Advisories", el("p.muted.small", "These checks are not enforced, and change no verdict."), list("advisory", advisories, {
    Resource: (each) => (each.resource ? link(resourceRoute(env, each.resource), subject(each)) : subject(each)),
    Outcome: (each) => badge("neutral", each.evaluated ? `would be ${each.finding.verdict}` : "not evaluated"),
    Check: (each) => code(each.check),
    Message: ({ finding }) => [headline(finding), below(prose(finding.nextStep))],
  }, { size: 10, search: (each) => [subject(each), each.check, findingWords(each.finding)] }));
}
