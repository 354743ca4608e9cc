const TONES = {
  verified: "converged", "verification-failed": "drift", failed: "drift", abandoned: "unknown", open: "drift",
  "apply-started": "pending", "verification-started": "pending", "as-planned": "converged", differs: "drift", unknown: "unknown",
};
const stateBadge = (env, state) => badgeIn(env, TONES[state], state);
const lastStep = (change, state) => change.timeline.findLast((each) => each.state === state && !each.late);

function changeList(changes, options) {
  return list("plan", changes, {
    Plan: (each) => [el("span.name", changeLink(each.env, each.plan)), below(each.env.name)],
    State: (each) => [stateBadge(each.env, each.state), below(each.readBack?.findings.length > 0 && `The read-back had ${counted(each.readBack.findings.length, "finding")}`)],
    Intent: (each) => [each.intent, below(time(each.updated))], Risk: (each) => each.risk,
  }, { key: (each) => each.plan, ...options });
}

function changeView(scope) {
  const changes = across(scope, (env) => env.history.changes).sort((a, b) => b.updated.localeCompare(a.updated));
  const change = changes.find((each) => each.plan === route.id);
  if (change) return oneChange(change);
  const search = (each) => [each.plan, each.intent, each.env.name, each.state, each.risk, each.changes, each.readBack?.findings, approvalsOf(each)];
  return [
    heading("Changes"), route.id && notice(`The plan ${route.id} is not among the latest.`),
    card("Latest plans", changeList(changes, { search, filters: { State: (each) => each.state } })),
  ];
}

// Once a plan runs, the approvals that let it run are those that count.
function approvalsOf(change) {
  const { approvals, approval } = lastStep(change, "apply-started")?.details ?? {};
  const given = approvals ?? (approval ? [approval] : change.timeline.filter((each) => each.state === "approved").map((each) => each.details));
  return [...new Map(given.map((each) => [each.approver ?? each.identity, each.role]))];
}

function oneChange(change) {
  const { env, readBack, rollback, rollbackNeeds } = change, approvals = approvalsOf(change), undone = lastStep(change, "rolled-back");
  const restorable = rollbackNeeds.plan ? `Would restore ${rollbackNeeds.plan}` : "No earlier version";
  return [
    heading(change.intent || change.plan, stateBadge(env, change.state), muted([change.plan, " in ", environmentLink(env)])),
    change.warnings.map(notice),
    tiles(
      tile("Plan", `Risk: ${change.risk}`, ["Digest ", digest(change.digest)], change.window && `${time(change.window.start)} to ${time(change.window.end)}`),
      tile("Approval", approvals.length ? counted(approvals.length, "approver") : "Not approved", ...approvals.map(([name, role]) => `${name} as ${role}`)),
      tile("Read-back", readBack ? badgeIn(env, readBack.verdict) : "Not read back",
        readBack && `${number(readBack.objects.observed)} of ${counted(readBack.objects.declared, "declared resource")} seen`),
      tile("Rollback", undone ? `Done by ${undone.details.by}` : rollback ? `Undoes ${rollback.undoes}` : restorable,
        ...[...rollbackNeeds.obstacles, ...(rollback?.obstacles ?? [])].map((each) => prose(`${each.resource}: ${each.message}`))),
    ),
    readBack && readBackCard(env, readBack),
    card("Impact", impactList(change)),
    change.prerequisites.length > 0 && card("Prerequisites", list("prerequisite", change.prerequisites, {
      Name: (each) => [each.name, below(prose(each.detail))], State: (each) => (each.met ? badgeIn(env, "converged", "met") : badge("drift", "not met")),
    })),
    card("Timeline", el("p.lead", prose(change.summary)), list("step", change.timeline, {
      Time: (each) => el("span.time", time(each.time)), Step: (each) => [stateBadge(env, each.state), each.late && muted("recorded late")],
      Actor: (each) => each.actor, Record: (each) => drillDown("Details", each.details),
    })),
  ];
}

function readBackCard(env, { findings, excused, deviations }) {
  const current = (each) => (each.resource ? resourceNamed(env, each.resource)?.findings ?? [] : env.reasons).find((one) => one.code === each.code && one.path === each.path);
  const target = (each) => ({ view: "resource", env: env.name, id: each.resource, finding: current(each)?.fingerprint });
  const gone = env.report && !hasGaps(env) ? "No longer found" : "Not known";
  return card("What the read-back found",
    list("finding", findings, {
      Resource: (each) => (each.resource ? el("span.name", link(target(each), each.resource)) : environmentLink(env)),
      Finding: (each) => [el("b", each.code), " ", headline(each)],
      "In this report": (each) => (current(each) ? badge(current(each).verdict, "still there") : muted(gone)),
    }, { size: 10, empty: "It had no findings." }),
    excused.map((each) => below([`${counted(each.count, "difference")} excused at `, code(each.path), ": ", prose(each.reason)])),
    deviations.map((each) => below(`A deviation until ${each.expires} covered a difference: ${each.reason}`)));
}

function impactList({ env, changes, readBack }) {
  const effects = new Map(readBack?.effects.map((each) => [each.resource, each.effect]));
  const fields = changes.flatMap((of) => (of.differences.length ? of.differences : [{ before: null, after: null }]).map((one) => ({ ...one, of })));
  const value = (name) => (each) => each[name] !== null && el("pre", yaml(each[name]));
  return list("planned difference", fields.filter((each) => each.code || each.of.action !== "keep"), {
    Resource: ({ of, path }) => [link({ view: "resource", env: env.name, id: of.resource }, of.resource), below(code(path)), below(of.dependants.length && `Used by ${joined(of.dependants)}`)],
    Action: (each) => [each.of.action, below(each.cost)], Before: value("before"), After: value("after"),
    ...(readBack && { "Read back": ({ of }) => effects.has(of.resource) && stateBadge(env, effects.get(of.resource)) }),
  });
}
