function portfolioView() {
  if (!environments.length) return heading("No environment was verified");
  const open = environments.filter((env) => env.verdict !== "converged");
  const owners = [...new Set(open.map(ownerOf))];
  const title = open.length ? `${open.length} of ${counted(environments.length, "environment")} not converged` : "Every environment has converged";
  return [
    heading(data.silence ? "The state of the environments is unknown" : title),
    tiles(
      coverageTiles(environments),
      tile("Who acts next", owners[0] ?? "Nobody", owners.length > 1 && `and ${counted(owners.length - 1, "other owner")}`),
    ),
    columns(card("Tenants", tenantList()), driftChart(environments)),
    card("Environments", environmentList()),
  ];
}

function environmentList() {
  const advisories = (env) => env.advisories?.length > 0 && counted(sum(env.advisories, (each) => each.count), "advisory");
  return list("environment", environments, {
    Environment: (env) => [el("b.name", environmentLink(env)), below(env.tenant)],
    Verdict: (env) => [badge(env.verdict), below(advisories(env))],
    "Resources seen": coverage,
    "Last observation": (env) => [el("span.time", lastObservation(env)), below(prose(blindness(env)) || age(env.ageSeconds))],
    "Owner and next step": (env) => [ownerOf(env), below(nextStep(env))],
  }, {
    key: (env) => env.name,
    search: (env) => [
      env.name, env.verdict, env.tenant, env.owner, Object.entries(env.labels ?? {}).map((pair) => pair.join("=")), blindness(env),
      env.reasons.map((each) => [each.code, each.message]), env.findings.map((each) => [nameOf(each.resource), findingWords(each)]),
    ],
    filters: { Verdict: (env) => env.verdict, Tenant: (env) => env.tenant },
  });
}

function tenantList() {
  return list("tenant", grouped(environments, (env) => env.tenant ?? "No tenant"), {
    Tenant: ([name]) => name,
    Environments: ([, members]) => Object.entries(verdictCounts(members)).map(([verdict, count]) => badge(verdict, `${count} ${verdict}`)),
  }, { size: 6, key: ([name]) => name });
}
