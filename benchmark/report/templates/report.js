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
}

function choose(values) {
  for (const choice of choices) choice.value = values[choice.name] ?? "";
  filter();
}

function beforeFollowing(link) {
  const target = document.getElementById(decodeURIComponent(link.hash.slice(1)));
  const verdict = link.closest(".verdict");
  if (link.dataset.verdict) choose(link.dataset);
  if (target.hidden) choose({});
  target.closest("details")?.setAttribute("open", "");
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
  enlarged.querySelector("img")?.remove();
  enlarged.append(button.querySelector("img").cloneNode());
  enlarged.showModal();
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

for (const [selector, act] of [['a[href^="#"], #way-back', beforeFollowing], [".enlarge", enlarge], [".copy", copy]]) {
  for (const element of all(selector)) element.addEventListener("click", () => act(element));
}
for (const link of all(".to-contents a")) link.addEventListener("click", openContents);
for (const box of all(".scrolls")) {
  box.addEventListener("scroll", () => signalHiddenColumns(box));
  new ResizeObserver(() => signalHiddenColumns(box)).observe(box);
}
filters.addEventListener("change", filter);
addEventListener("pageshow", filter); // a browser restores the choices when it reloads
hasSidebar.addEventListener("change", () => (contents.open = hasSidebar.matches));
contents.open = hasSidebar.matches;
