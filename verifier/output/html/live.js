// A served page fetches its data again and again. Silence is no evidence, so without an answer all is unknown.
const ASK_EVERY = 2000, SILENT_AFTER = 15000, GIVE_UP_AFTER = 45000, MOST_TAGS = 200;
const live = { source: root.dataset.source, etag: null, answeredAt: Date.now(), failure: null };
const liveness = () => live.source && (data.silence ? "not live" : "live");

async function ask() {
  const have = Object.keys(data.parts).slice(0, MOST_TAGS).join(".");
  // An address that holds a password cannot be fetched, so the URL is built without it.
  const url = new URL(`${live.source}?have=${have}`, location.origin + location.pathname);
  const headers = live.etag ? { "If-None-Match": live.etag } : {};
  const response = await fetch(url, { headers, cache: "no-store", signal: AbortSignal.timeout(GIVE_UP_AFTER) });
  if (response.status === 304) return false;
  if (response.status !== 200) throw Object.assign(new Error(), { status: response.status });
  const answer = parsed(await response.text());
  if (answer.build && answer.build !== data.build) {
    location.reload();
    throw new Error("the server has other scripts");
  }
  take(answer);
  live.etag = response.headers.get("ETag");
  return true;
}

async function follow() {
  const asked = Date.now();
  try {
    if (await ask()) redraw();
    set(live, { answeredAt: asked, failure: null });
  } catch (error) {
    // The data may have been taken and not drawn, so the next answer must be a whole one.
    set(live, { etag: null, failure: error });
  }
  setTimeout(follow, ASK_EVERY);
  noticeSilence();
}

// A hidden tab's timers run seldom, so there an old answer alone proves nothing.
function noticeSilence() {
  const waited = Date.now() - live.answeredAt;
  const silence = waited > SILENT_AFTER && (live.failure || !document.hidden) ? silenceText() : null;
  if (silence === data.silence) return;
  data.silence = silence;
  root.classList.toggle("silent", Boolean(silence));
  patch(document.getElementById("alert"), silence && notice([el("b", silence), " What is shown below may be out of date. This page keeps trying."]));
  redraw();
}

function silenceText() {
  const since = time(new Date(live.answeredAt).toISOString()), status = live.failure?.status;
  if (status === 401 || status === 403) return `The server has not answered since ${since}: access is refused. Reload to sign in.`;
  return `The server has not answered since ${since}${status ? ` (HTTP ${status})` : ""}.`;
}

function redraw() {
  arrange();
  draw();
}

function startLive() {
  setTimeout(follow, ASK_EVERY);
  setInterval(noticeSilence, 1000);
  document.addEventListener("visibilitychange", noticeSilence);
}
