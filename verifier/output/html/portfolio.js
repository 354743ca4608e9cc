function portfolioView() {
  const total = (key) => number(sum(environments, (env) => env.coverage?.[key]));
  const open = environments.filter((env) => env.verdict !== "converged"), gaps = environments.filter(hasGaps).length;
  const owners = [...new Set(open.map(ownerOf))];
  const title = open.length ? `${open.length} of ${counted(environments.length, "environment")} not converged` : "Every environment has converged";
  if (!environments.length) return heading("No environment was verified");
  return [
    heading(title),
    tiles(
      tile("What was meant", `${total("expected")} declared`, `in ${counted(environments.length, "environment")}`),
      tile("What was seen", `${total("observed")} observed`, `${number(sum(environments, (env) => env.counts?.drift))} with drift`),
      tile("Is the comparison complete?", gaps ? "No" : "Yes", gaps ? `Evidence is lacking in ${counted(gaps, "environment")}` : "Every declared object has evidence"),
      tile("Who acts next", owners[0] ?? "Nobody", owners.length > 1 && `and ${counted(owners.length - 1, "other owner")}`),
    ),
    columns(card("Tenants", tenantList()), driftChart(environments)),
    card("Environments", list(environments, {
      Verdict: (env) => [badge(env.verdict), below(env.advisories?.length > 0 && `Advisories: ${number(sum(env.advisories, (each) => each.count))}`)],
      Environment: (env) => [el("span.nowrap", environmentLink(env)), below(env.tenant)],
      Observed: coverage,
      "Last observation": (env) => [el("span.nowrap", time(env.observedAt) ?? muted(env.report?.observation.source === "dump" ? "Untimed dump" : "None timed")), below(age(env.ageSeconds))],
      "Owner and next step": (env) => [ownerOf(env), below(nextStep(env))],
    }, {
      search: (env) => [env.name, env.tenant, env.owner, Object.entries(env.labels ?? {}).map((pair) => pair.join("="))],
      filters: { Verdict: (env) => env.verdict, Tenant: (env) => env.tenant },
    })),
  ];
}

function tenantList() {
  return list(grouped(environments, (env) => env.tenant ?? "No tenant"), {
    Tenant: ([name]) => name,
    Environments: ([, members]) => grouped(members, (env) => env.verdict).map(([verdict, some]) => badge(verdict, `${some.length} ${verdict}`)),
  }, { size: 6 });
}

// A day without a verification has no bar and no figure: it is not a day without drift.
function driftChart(scope) {
  const days = new Map(grouped(across(scope, (env) => env.history.days), (each) => each.day));
  if (!days.size) return null;
  const dates = [...days.keys()].sort(), DAY = 864e5, last = Date.parse(dates.at(-1));
  const length = Math.min(31, Math.max(7, (last - Date.parse(dates[0])) / DAY + 1));
  const driftOn = (day) => sum(days.get(day) ?? [], (each) => each.mostDrift), most = Math.max(1, ...dates.map(driftOn));
  const span = Array.from({ length }, (_, at) => new Date(last - (length - 1 - at) * DAY).toISOString().slice(0, 10));
  const bars = span.map((day) => {
    const runs = days.get(day), bar = el("i"), undecided = runs?.some((each) => ["unknown", "refused"].includes(each.verdict));
    bar.style.height = `${(driftOn(day) / most) * 96}px`;
    const title = `${day}: ${runs ? `${driftOn(day)} drift findings` : "not verified"}${undecided ? ", evidence lacking" : ""}`;
    return set(el("div", runs && [`${driftOn(day)}${undecided ? "?" : ""}`, bar]), { title, role: "img", ariaLabel: title });
  });
  const legend = muted("Most findings in a day; ? lacks evidence");
  return card("Drift over time", el("div.chart", bars), el("div.axis.small", muted(span[0]), legend, muted(span.at(-1))));
}
