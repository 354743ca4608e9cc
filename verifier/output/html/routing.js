// The address's fragment names the view and holds its filters, so every view and finding has a link.
const main = document.querySelector("main"), root = document.documentElement;
let route = {};

function offeredViews() {
  const has = (key) => environments.some((env) => env.history[key]);
  return [
    ["Portfolio", portfolioView, true], ["Environment", environmentView, environments.length], ["Change", changeView, has("changes")],
    ["Resource", resourceView, environments.length], ["Package", packageView, has("package")], ["Audit", auditView, has("audit")],
  ].filter(([, , offered]) => offered).map(([title, draw]) => ({ title, draw, name: title.toLowerCase() }));
}

function draw() {
  const views = offeredViews(), view = views.find((each) => each.name === route.view) ?? views[0];
  const env = view.name === "portfolio" ? null : route.env, scope = environments.filter((each) => !env || each.name === env);
  const tabs = views.map((each) => set(link({ view: each.name, env }, each.title), { key: each.name, ariaCurrent: each === view ? "page" : null }));
  const problems = [...new Set(scope.flatMap((each) => each.history.problems ?? []))].map(notice);
  const trail = env && environments.length > 1 && el("p.small.trail", link({ view: view.name === "environment" ? "portfolio" : view.name }, "All environments"), " / ", env);
  const content = env && !scope.length ? notice("This environment is not in the report.") : view.draw(scope);
  patch(document.querySelector("nav"), tabs);
  patch(main, trail, el("div", problems), el("div", content));
  drawSummary();
  const subject = view.name === "environment" ? [scope[0]?.name] : view.name === "portfolio" ? [] : [route.id, env];
  document.title = visible(`${scope[0]?.verdict ?? "unknown"}: ${joined([...subject, view.title, "verifier"], " \u00b7 ")}`);
}

function drawSummary() {
  const verdict = environments[0]?.verdict ?? "unknown";
  const counts = joined([counted(environments.length, "environment"), tally(verdictCounts(environments))], ": ");
  patch(document.getElementById("summary"), el("b.brand", "verifier"), set(badge(verdict), { id: "verdict" }), muted(joined([counts, liveness()], " \u00b7 ")));
}

// A filter changes the address in place, so Back leaves the view and does not undo each keystroke.
function amendRoute(changes) {
  route = { ...route, ...changes };
  draw();
  history.replaceState(history.state, "", address(route));
}

function navigate(event) {
  route = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  main.replaceChildren();
  draw();
  const chosen = main.querySelector(".chosen"), earlier = history.state?.scroll;
  scrollTo(0, earlier ?? 0);
  if (chosen) chosen.focus({ preventScroll: earlier != null });
  else if (event) main.focus({ preventScroll: true });
}

const rememberScroll = () => history.replaceState({ scroll: scrollY }, "");
