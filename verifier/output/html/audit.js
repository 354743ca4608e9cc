function auditView(scope) {
  const audits = across(scope, (env) => env.history.audit && [env.history.audit]);
  if (!audits.length) return [heading("Audit"), notice("No ledger was read for this environment.")];
  const entries = (...keys) => across(scope, (env) => keys.flatMap((key) => env.history.audit?.[key] ?? []));
  const missing = [...scope.filter(hasGaps).map(lackOfEvidence), ...entries("missingEvidence", "unfinishedRuns")];
  const any = (key) => audits.some((each) => each[key]);
  const incomplete = missing.length || any("spooled") || audits.length < scope.length;
  const result = any("damaged") ? badge("drift", "ledger damaged") : incomplete ? badge("unknown", "incomplete") : badge("converged", "intact");
  return [
    heading("Audit", result, muted(`Ledger checked ${time(audits[0].time)}`)),
    any("damaged") && notice("The ledger is damaged. Run `verifier audit` for the details."),
    any("spooled") && notice("Records wait in the ledger's spool. Run `verifier audit` for the details."),
    columns(card("Missing evidence", entryList("gap", missing)), card("Supersessions and late records", entryList("record", entries("supersessions", "recordedLate")))),
    card("Findings on record", recordedList(scope)),
    card("Latest events", eventList(scope)),
  ];
}

// An intact ledger says nothing of a target that could not be read.
function lackOfEvidence(env) {
  const why = blindness(env), message = why ? `the target was not observed: ${why}` : "its verdict lacks evidence";
  return { env, message: data.silence ? "the server does not answer" : message, detail: `last observation: ${lastObservation(env)}` };
}

function entryList(noun, entries) {
  return list(noun, entries, {
    Environment: (each) => el("span.name", environmentLink(each.env)), Entry: (each) => [prose(each.message), below(each.detail ?? time(each.time))],
  }, { size: 10 });
}

function recordedList(scope) {
  const isEnded = (each) => Number(Boolean(each.closed));
  return list("finding", across(scope, (env) => env.history.findings).sort((a, b) => isEnded(a) - isEnded(b)), {
    Finding: (each) => [recordedLink(each.env, each), below([`${each.env.name}: ${each.code} `, code(each.path)])],
    State: (each) => stateBadge(each.env, each.state),
    "First seen": (each) => [el("span.time", time(each.firstSeen)), below(each.closed && `closed ${time(each.closed)}`)],
    "Owner and likely cause": (each) => [each.owner, below(each.likelyCause)],
    Decision: (each) => each.decision && decisionText(each.env, each.decision),
  }, {
    size: 10, key: (each) => `${each.env.name} ${each.fingerprint}`, filters: { State: (each) => each.state },
    search: (each) => [each.name, each.env.name, each.state, each.code, each.path, each.fingerprint, each.owner, each.likelyCause, each.decision],
  });
}

function eventList(scope) {
  const isPlan = (each) => each.env.history.changes.some((change) => change.plan === each.subject);
  const subject = (each) => {
    const finding = each.env.recorded.get(each.subject);
    return finding ? recordedLink(each.env, finding) : isPlan(each) ? changeLink(each.env, each.subject) : code(each.subject);
  };
  return list("event", across(scope, (env) => env.history.events).sort((a, b) => b.time.localeCompare(a.time)), {
    Time: (each) => el("span.time", time(each.time)),
    Event: (each) => [each.kind, below(each.kind === "heartbeat" && "Nothing had changed. Earlier heartbeats are not listed.")],
    Environment: (each) => environmentLink(each.env), Subject: subject, Actor: (each) => each.actor,
  }, { size: 20, search: (each) => [each.kind, each.env.name, each.subject, each.actor], filters: { Event: (each) => each.kind } });
}
