// With no environment chosen, it shows the worst.
function environmentView([env]) {
  const scope = [env], { report, history } = env, next = env.verdict !== "converged" || null;
  const findings = across(scope, () => report?.resources.flatMap((each) => each.findings)), seen = report?.observation ?? {};
  const { expected = 0, observed = 0 } = env.coverage ?? {};
  const revision = env.desired?.revision ?? report?.desired.sources?.find((each) => each.revision)?.revision;
  return [
    heading(env.name, badge(env.verdict), muted(env.tenant && `Tenant ${env.tenant}`)),
    reasonsOf(env).map((each) => notice([el("b", each.code), ": ", each.message, below(each.nextStep)])),
    (report?.warnings ?? []).map(notice),
    (env.coverage?.unchecked ?? []).map((each) => notice([each.resources?.length ? `Not checked in ${number(each.resources.length)} of the resources: ` : `Not checked by ${each.check}: `, each.message, below(each.nextStep)])),
    env.policies?.unapplied?.length > 0 && notice(`Your policies that applied to nothing: ${env.policies.unapplied.join(", ")}`),
    tiles(
      tile("What was meant", expected ? `${number(expected)} declared` : "Not known"),
      tile("What was seen", `${number(observed ?? 0)} observed`, VERDICTS.filter((each) => env.counts?.[each]).map((each) => `${number(env.counts[each])} ${each}`).join(", ")),
      tile("Is the comparison complete?", hasGaps(env) ? "No" : "Yes", report && `Undeclared objects: ${report.coverage.orphans ?? "not looked for"}`),
      tile("Who acts next", next ? ownerOf(env) : "Nobody", next && nextStep(env)),
    ),
    columns(
      card("Revision and snapshot", facts({
        Revision: revision && code(typeof revision === "string" ? revision : yaml(revision)), Declaration: digest(env.desired?.digest), Policies: digest(env.policies?.digest),
        Evidence: seen.source && [seen.source, " ", digest(seen.digest)], Target: seen.target?.server ?? seen.target?.uid,
        Observed: time(env.observedAt) ?? "No timed observation", Judged: time(report?.evaluatedAt),
      })),
      card("Kinds of finding", list(grouped(findings.sort(byVerdict), (each) => `${each.verdict} ${each.code}`), {
        Kind: ([, [one]]) => badge(one.verdict, one.code), Findings: ([, some]) => number(some.length),
      })),
    ),
    history.findings && columns(
      card("Changes under way", changeList(across(scope, () => history.changes.filter((each) => ["planned", "approved", ...IN_PROGRESS].includes(each.state))))),
      card("Accepted deviations", list(history.findings.filter((each) => each.state === "deviating"), {
        Resource: (each) => [findingLink(env, each), below(each.path)],
        Reason: (each) => [each.decision.reason, below(`${each.owner ?? "No owner named"}, until ${each.decision.expires}`)],
      })),
    ),
    card("Resources", resourceList(scope)),
    advisoryCard(report?.advisories ?? []),
    report?.excused.length > 0 && card("Excused objects", list(report.excused, {
      Object: (each) => each.resource ?? "The whole run", Difference: (each) => [each.code, below(each.check)], Rule: (each) => [each.reason, below(each.rule)],
    })),
  ];
}

function advisoryCard(advisories) {
  const subject = (each) => (each.resource ? nameOf(each.resource) : "The whole run");
  return advisories.length > 0 && card("Advisories", list(advisories, {
    Outcome: (each) => badge("neutral", each.evaluated ? `would be ${each.finding.verdict}` : "not evaluated"),
    Resource: subject, Check: (each) => code(each.check),
    Message: ({ finding }) => [code(finding.path), " ", finding.message, below(finding.nextStep)],
  }, { search: (each) => [subject(each), each.check, each.finding.message] }));
}

const findingLink = (env, each) => (each.resource ? link(resourceRoute(env, each.resource, each.fingerprint), each.name) : each.name);

function resourceList(scope) {
  return list(resourcesOf(scope), {
    Verdict: (each) => badge(each.verdict),
    Resource: (each) => [link(resourceRoute(each.env, each), nameOf(each)), scope.length > 1 && below(each.env.name)],
    Findings: ({ findings: [first, ...more] }) => first && [code(first.path), " ", first.message, more.length > 0 && below(`and ${more.length} more`)],
    Excused: (each) => each.excused.length || null,
  }, {
    search: (each) => [nameOf(each), each.env.name, each.findings.map((one) => [one.code, one.path, one.message, one.fingerprint])],
    filters: { Verdict: (each) => each.verdict, Kind: (each) => each.kind, Namespace: (each) => each.namespace },
    empty: "This page holds no resources for it.",
  });
}
