function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input, select"), step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const row = event.target.closest("tbody tr");
  let target;
  if (typing && event.key === "Escape") target = main;
  else if (step === 1 && event.target.matches("input")) target = event.target.closest(".card").querySelector("tbody a");
  else if (step && row) target = (step > 0 ? row.nextElementSibling : row.previousElementSibling)?.querySelector("a");
  else if (!typing && event.key === "/") target = main.querySelector("input");
  else if (!typing && /^[1-6]$/.test(event.key)) document.querySelectorAll("nav a")[event.key - 1]?.click();
  if (target) {
    event.preventDefault();
    target.focus();
  }
}
