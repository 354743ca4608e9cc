// Drift over time. A day without a verification has no mark: it is not a day without drift.
const DAY = 864e5, BASELINE = 112, TALLEST = 92;

function driftChart(scope) {
  const days = new Map(grouped(across(scope, (env) => env.history.days), (each) => each.day));
  if (!days.size) return null;
  const dates = [...days.keys(), ...scope.map((env) => env.report?.evaluatedAt.slice(0, 10))].filter(Boolean).sort();
  const last = Date.parse(dates.at(-1)), length = Math.min(31, Math.max(7, (last - Date.parse(dates[0])) / DAY + 1));
  const span = Array.from({ length }, (_, at) => {
    const day = new Date(last - (length - 1 - at) * DAY).toISOString().slice(0, 10), runs = days.get(day) ?? [];
    return { day, verified: runs.length > 0, drift: sum(runs, (each) => each.mostDrift), lacking: runs.some(isUndecided) };
  });
  const most = Math.max(1, ...span.map((each) => each.drift));
  const chart = svg("svg", { class: "chart", height: BASELINE + 12 }, span.map((each, at) => dayMark(each, at, length, most)));
  const peak = scope.length > 1 ? "Drift findings: the sum of the environments' daily peaks" : "Drift findings: the daily peak";
  const legend = [el("span.swatch.drift", peak), span.some((each) => each.lacking) && el("span.swatch.unknown", "Evidence lacking")];
  return card("Drift over time", chart, el("div.axis.small.muted", el("span", span[0].day), el("span", span.at(-1).day)), el("div.small.muted", legend));
}

function dayMark({ day, verified, drift, lacking }, at, length, most) {
  const share = (part) => `${(100 * part) / length}%`, across = { x: share(at + 0.2), width: share(0.6), rx: 2 };
  const height = Math.max(2, (drift / most) * TALLEST);
  const found = drift || !lacking ? counted(drift, "drift finding") : null;
  const label = `${day}: ${verified ? joined([found, lacking && "evidence lacking"]) : "not verified"}`;
  const figured = found && (length <= 14 || drift === most || at === length - 1);
  return svg("g", { role: "img", "aria-label": label }, svg("title", {}, label),
    verified && found && svg("rect", { class: drift ? "drift" : "neutral", ...across, y: BASELINE - height, height }),
    verified && figured && svg("text", { x: share(at + 0.5), y: BASELINE - height - 5 }, number(drift)),
    lacking && svg("rect", { class: "unknown", ...across, y: BASELINE + 4, height: 5 }));
}
