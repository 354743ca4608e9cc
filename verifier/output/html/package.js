function packageView(scope) {
  const packages = across(scope, (env) => env.history.package && [env.history.package]);
  const options = { size: 5, key: (each) => each.env.name, render: packageCards, empty: "This environment has no package." };
  return [heading("Packages"), list("package", packages, {}, options)];
}

function packageCards(bound) {
  const { env, upgrade } = bound, stages = [{ ...bound, version: bound.standard.version }, ...(upgrade ? [upgrade] : [])];
  const from = (key) => stages.flatMap((stage) => stage[key].map((each) => ({ ...each, version: stage.version })));
  const counts = joined(Object.entries(stages.at(-1).counts).map(([name, count]) => count && `${number(count)} ${name}`));
  return el("div",
    tiles(
      tile("Environment", environmentLink(env), env.tenant && `Tenant ${env.tenant}`),
      tile("Bound version", bound.standard.version, `Lineage: ${bound.lineage.map((each) => each.version).join(" \u2192 ")}`),
      tile("Overlay", bound.overlay.path, digest(bound.overlay.digest)),
      tile("Next version", upgrade?.version ?? "None", upgrade && counts && `Objects: ${counts}`),
    ),
    from("unknown").map((each) => notice(`${each.object} cannot be assessed for ${each.version}: ${each.detail}`)),
    card("Conflicts with the overlay", list("conflict", from("conflicts"), {
      Field: (each) => [each.object, " ", code(each.path), below(each.id)],
      State: (each) => (each.decision ? badgeIn(env, "converged", "decided") : badge("drift", "open")), Version: (each) => each.version,
      Why: (each) => [prose(each.why), below(placeOf(each))],
      Decision: (each) => (each.decision ? [`Take the ${each.decision.take}`, below(each.decision.reason)] : `Waits for ${env.owner ?? "a decision"}`),
    }, { size: 1000 })));
}
