// What was observed of an environment, and when. A read that failed is no observation.
function lastObservation(env) {
  const recorded = env.history.lastObservation;
  if (env.report?.observation.source === "dump") return "A dump with no time";
  if (env.sawSomething) return time(env.observedAt) ?? "A dump with no time";
  const latest = [env.observedAt, recorded?.time].filter(Boolean).sort().at(-1);
  if (latest) return time(latest);
  if (!recorded) return "No observation is known";
  if (recorded.found) return "A dump with no time";
  return recorded.searched ? `None in the last ${counted(recorded.searched, "run")}` : "Never observed";
}

// Why nothing was observed, if a read failed. A dump is no read.
function blindness(env) {
  if (env.sawSomething || env.report?.observation.source === "dump") return null;
  const unreadable = env.report?.coverage.unreadable?.[0]?.cause;
  return unreadable ?? (env.reasons.find((each) => each.code === "unreadable") ?? env.reasons[0] ?? env.findings[0])?.message ?? "nothing was compared";
}

function coverage(env) {
  const { expected, observed = 0 } = env.coverage;
  if (!expected) return muted("Nothing compared");
  const bar = set(el("progress"), { max: expected, value: observed, ariaHidden: "true" });
  return el("span.nowrap", bar, ` ${number(observed)} of ${number(expected)}`);
}

function undeclaredObjects(env) {
  const where = env.report.coverage.orphans, found = env.findings.filter((each) => each.code === "orphan-live").length;
  if (found) return `${counted(found, "undeclared object")} found`;
  if (!env.sawSomething) return "Undeclared objects could not be looked for";
  if (!where) return "Undeclared objects were not looked for";
  return hasGaps(env) ? "No undeclared object was found in what could be read" : "No undeclared object was found";
}

// The questions that the first two views open with. Each figure says what it counts.
function coverageTiles(scope) {
  const expected = sum(scope, (env) => env.coverage.expected), observed = sum(scope, (env) => env.coverage.observed);
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, sum(scope, (env) => env.counts[verdict])]));
  const judged = sum(Object.values(counts), (count) => count), uncounted = scope.filter((env) => !env.coverage.expected).length;
  const whose = counted(judged, "resource") + (judged > expected ? `, ${number(judged - expected)} of them not declared` : "");
  return [
    tile("What was meant", expected ? counted(expected, "resource") : "Not known",
      expected > 0 && `Declared in ${scope.length > 1 ? counted(scope.length - uncounted, "environment") : "this environment"}`,
      expected > 0 && uncounted > 0 && `Not known for ${counted(uncounted, "more environment")}`),
    tile("What was seen", observed ? `${number(observed)} of them` : "None of them",
      judged > 0 && `${data.silence ? "Last verdicts" : "Verdicts"} of ${whose}: ${tally(counts)}`),
    completenessTile(scope),
  ];
}

function completenessTile(scope) {
  const gaps = scope.filter(hasGaps).length, partial = scope.filter((env) => env.report?.coverage.unchecked?.length || env.notChecked).length;
  const within = (count) => (scope.length > 1 ? ` in ${counted(count, "environment")}` : "");
  const why = gaps ? `Evidence is lacking${within(gaps)}` : partial ? `Some checks could not run${within(partial)}` : "Every declared resource has evidence";
  const [only] = scope.length === 1 && scope[0].report ? scope : [];
  return tile("Is the comparison complete?", gaps ? "No" : partial ? "Partly" : "Yes", why, only && undeclaredObjects(only));
}
