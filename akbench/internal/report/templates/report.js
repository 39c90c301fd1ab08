// The page reads without this. It filters the failed runs, and brings a reader back to the link that opened a run.
document.documentElement.classList.add("scripted");

function filter() {
  const form = document.querySelector("#filter");
  if (!form) return;
  const rows = document.querySelectorAll("#failed tbody tr");
  const task = form.task.value.trim().toLowerCase();
  let shown = 0;
  for (const row of rows) {
    row.hidden = !(["variant", "kind"].every(name => ["", row.dataset[name]].includes(form[name].value)) &&
      row.cells[0].textContent.toLowerCase().includes(task));
    shown += !row.hidden;
  }
  form.shown.value = `${shown} of ${rows.length}`;
}
addEventListener("input", event => event.target.closest("#filter") && filter());
addEventListener("submit", event => event.preventDefault());

// A link to a run in another file says so in its address.
let cameByLink = location.search === "?back";

addEventListener("click", event => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const sameFile = link.pathname === location.pathname;
  if (link.hash === "#failures") {
    const form = document.querySelector("#filter");
    form.reset();
    for (const [name, value] of Object.entries(link.dataset)) form[name].value = value;
    filter();
  } else if (link.matches(".back") && cameByLink) {
    event.preventDefault();
    history.back();
  } else if (link.matches(".runs .mark")) {
    event.preventDefault();
    location.replace(link.hash); // so that one step back leaves the runs
  } else if (link.closest("main") && link.hash.startsWith("#run-")) {
    history.replaceState({link: [...document.links].indexOf(link), y: scrollY}, "");
    cameByLink = true;
    if (!sameFile) {
      event.preventDefault();
      location.assign(link.pathname + "?back" + link.hash);
    }
  }
});

function restore() {
  const place = history.state;
  if (!place) return;
  for (const form of document.querySelectorAll(".runs form")) form.reset();
  document.links[place.link]?.focus();
  scrollTo(0, place.y);
}
addEventListener("hashchange", restore);
addEventListener("pageshow", () => { filter(); restore(); });
