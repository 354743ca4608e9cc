// The theme follows the system until the reader picks one.
const THEME_KEY = "verifier-theme";

// A browser may forbid storage, as in a sandboxed frame. The choice then lasts until the page is left.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, root.dataset.theme));
}

function startTheme() {
  const kept = withStorage((storage) => storage.getItem(THEME_KEY));
  if (kept) root.dataset.theme = kept;
  document.querySelector("header").append(set(el("button", "Theme"), { onclick: switchTheme }));
}
