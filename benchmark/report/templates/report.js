const all = (selector) => [...document.querySelectorAll(selector)];
const [filters, contents, wayBack, enlarged] = ["#filters", "nav details", "#way-back", "#enlarged"].map(
  (selector) => document.querySelector(selector),
);
const choices = all("#filters select");
const verdicts = all(".verdict");
const hasSidebar = matchMedia("screen and (min-width: 76rem)");

function filter() {
  for (const verdict of verdicts) {
    verdict.hidden = choices.some(({ name, value }) => value && verdict.dataset[name] !== value);
  }
  const shown = verdicts.filter((verdict) => !verdict.hidden).length;
  filters.querySelector("output").value = `${shown} of ${verdicts.length} verdicts`;
  const chosen = choices.filter(({ value }) => value).map(({ name, value }) => [name, value]);
  const address = new URL(location);
  address.search = new URLSearchParams(chosen);
  history.replaceState(null, "", address);
}

function choose(values) {
  for (const choice of choices) choice.value = values[choice.name] ?? "";
  filter();
}

function targetOf({ hash }) {
  return document.getElementById(decodeURIComponent(hash.slice(1)));
}

function showTarget() {
  const target = targetOf(location);
  if (!target) return;
  if (target.hidden) choose({});
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView({ block: target.matches("td") ? "center" : "start", inline: "center" });
  target.closest(".scrolls")?.scrollIntoView({ block: "nearest" }); // with its headings
}

function sort(button) {
  const heading = button.parentElement;
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const value = (row) => parseFloat(text(row).replace("−", "-").replaceAll(",", ""));
  const byText = (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
  const order = (a, b) => isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b) || byText(a, b));
  const [body] = heading.closest("table").tBodies;
  body.append(...[...body.rows].sort(order));
}

function downloadAsShown(button) {
  // An apostrophe keeps a spreadsheet from running a name as a formula.
  const field = ({ textContent }) => `"${textContent.trim().replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const { rows } = button.closest("section").querySelector(".scores");
  const lines = [...rows].map(({ cells }) => `${[...cells].map(field).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
}

function beforeFollowing(link) {
  const verdict = link.closest(".verdict");
  if (link.dataset.verdict) choose(link.dataset);
  if (link.closest("nav details")) contents.open = hasSidebar.matches;
  if (verdict) wayBack.href = `#${verdict.id}`;
  wayBack.hidden = !verdict;
}

function openContents(event) {
  event.preventDefault(); // the reader keeps their place
  contents.open = true;
  contents.querySelector("summary").focus({ preventScroll: true });
}

function enlarge(button) {
  enlarged.querySelector("h2").textContent = button.closest("section").querySelector("h2").textContent;
  enlarged.querySelector("img").replaceWith(button.querySelector("img").cloneNode());
  enlarged.querySelector("p").textContent = button.nextElementSibling.firstChild.textContent;
  enlarged.showModal();
  enlarged.querySelector("p").scrollTop = 0;
}

async function copy(button) {
  await navigator.clipboard.writeText(button.previousElementSibling.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function signalHiddenColumns(box) {
  const hasMore = box.scrollLeft + box.clientWidth < box.scrollWidth - 1;
  box.classList.toggle("has-more", hasMore);
  box.previousElementSibling.hidden = box.clientWidth >= box.scrollWidth - 1;
  box.previousElementSibling.style.visibility = hasMore ? "" : "hidden";
}

const actions = {
  'a[href^="#"], #way-back': beforeFollowing,
  ".enlarge": enlarge,
  ".copy": copy,
  ".sort": sort,
  ".as-shown": downloadAsShown,
};
for (const [selector, act] of Object.entries(actions)) {
  for (const element of all(selector)) element.addEventListener("click", () => act(element));
}
for (const link of all(".to-contents a")) link.addEventListener("click", openContents);
for (const box of all(".scrolls")) {
  box.addEventListener("scroll", () => signalHiddenColumns(box));
  new ResizeObserver(() => signalHiddenColumns(box)).observe(box);
}
filters.addEventListener("change", filter);
addEventListener("hashchange", showTarget);
addEventListener("pageshow", () => {
  choose(Object.fromEntries(new URLSearchParams(location.search)));
  history.scrollRestoration = location.hash ? "manual" : "auto";
  showTarget();
});
hasSidebar.addEventListener("change", () => (contents.open = hasSidebar.matches));
contents.open = hasSidebar.matches;
