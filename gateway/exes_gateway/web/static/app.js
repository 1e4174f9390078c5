// Conveniences only: every page works without this file.
"use strict";

const SHOWN = 8;
const API = new URL("../v1", document.currentScript.src);

/** Where the last item of a list starts. A comma inside double quotes separates nothing. */
function lastItemStart(text) {
  return /^(?:(?:"[^"]*"|[^",])*,)*/.exec(text)[0].length;
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

async function suggestions(input, typed) {
  const kind = input.dataset.complete;
  const network = encodeURIComponent(input.dataset.network);
  const query = new URLSearchParams({ contains: typed.slice(0, 200), limit: 200 });
  const reply = await fetch(`${API}/networks/${network}/${kind}?${query}`).catch(() => null);
  if (!reply?.ok) return [];
  const wanted = folded(typed);
  const fit = ({ name, person }) =>
    2 * (folded(name) === wanted || person === typed) + folded(name).startsWith(wanted);
  const page = await reply.json();
  return page[kind]
    .sort((a, b) => fit(b) - fit(a) || b.people - a.people || 0)
    .slice(0, SHOWN)
    .map((item) => ({ ...item, knows: page.namesakes?.[item.person] }));
}

/** Make a text field a combobox, as the WAI-ARIA practices describe it. */
function complete(input) {
  const isList = "list" in input.dataset;
  const idField = input.parentElement.querySelector("input[type=hidden]");
  if (idField && input.value === input.defaultValue) idField.value = idField.dataset.id;
  const list = document.createElement("ul");
  Object.assign(list, { id: `${input.id}-options`, role: "listbox", ariaLabel: "Suggestions" });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let items = [];
  let active = -1;
  let latest = 0;

  function show(found) {
    latest += 1;
    items = found;
    list.replaceChildren(...items.map(option));
    list.hidden = !items.length;
    input.ariaExpanded = String(!list.hidden);
    highlight(-1);
  }

  function option(item, index) {
    const row = document.createElement("li");
    const detail = document.createElement("small");
    detail.textContent = item.person ?? `${item.people} ${item.people === 1 ? "person" : "people"}`;
    if (item.knows) detail.append(` · ${item.knows}`);
    Object.assign(row, { id: `${list.id}-${index}`, role: "option" });
    row.append(item.name, detail);
    row.addEventListener("click", () => choose(item));
    return row;
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((row, each) => (row.ariaSelected = String(each === active)));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function choose({ name, person }) {
    if (isList) {
      const before = input.value.slice(0, lastItemStart(input.value));
      const written = /[",]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
      input.value = `${before}${before && " "}${written}, `;
    } else {
      input.value = name;
    }
    if (idField) idField.value = person;
    show([]);
  }

  input.addEventListener("input", async () => {
    if (idField) idField.value = "";
    const typed = input.value.slice(isList ? lastItemStart(input.value) : 0).trim();
    const mine = (latest += 1);
    await new Promise((resume) => setTimeout(resume, 80));
    const found = typed && mine === latest ? await suggestions(input, typed) : [];
    if (mine === latest) show(found);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (event.key === "ArrowDown") highlight((active + 1) % items.length);
    else if (event.key === "ArrowUp") highlight((active > 0 ? active : items.length) - 1);
    else if (event.key === "Enter" && active >= 0) choose(items[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  show([]);
}

async function followJob(form) {
  for (;;) {
    const reply = await fetch(`${API}/jobs/${form.dataset.job}?wait=0.5`).catch(() => null);
    if (!reply || reply.status >= 500) {
      await new Promise((resume) => setTimeout(resume, 2000));
      continue;
    }
    const job = await reply.json();
    if (!["queued", "running"].includes(job.state)) return location.reload();
    form.querySelector("progress").value = job.progress;
    each("[data-state]", (words) => (words.hidden = words.dataset.state !== job.state));
  }
}

/** Show only the fields that the chosen kind of edit takes. */
function fitEditor(form) {
  const fit = () => {
    const needs = form.elements.op.selectedOptions[0].dataset.needs.split(" ");
    for (const field of form.querySelectorAll("[data-field]")) {
      field.hidden = !needs.includes(field.dataset.field);
      field.querySelector("input").required = !field.hidden && field.dataset.field !== "level";
    }
  };
  form.elements.op.addEventListener("change", fit);
  fit();
}

function onClick(button, act) {
  button.hidden = false;
  button.addEventListener("click", act);
}

const each = (selector, prepare) => document.querySelectorAll(selector).forEach(prepare);

each("[data-complete]", complete);
each("[data-job]", followJob);
each("[data-editor]", fitEditor);
each("[data-back]", (button) => history.length > 1 && onClick(button, () => history.back()));
// Only the browser knows the full URL, since a proxy may serve the app under any path.
each("[data-address]", (link) => {
  const field = document.querySelector("#address");
  field.value = link.href;
  field.addEventListener("focus", () => field.select());
  field.parentElement.hidden = false;
  link.parentElement.hidden = true;
});
each("[data-copy-link]", (button) => {
  if (!navigator.clipboard) return;
  onClick(button, async () => {
    const field = document.getElementById(button.dataset.copyLink);
    await navigator.clipboard.writeText(field?.value ?? location.origin + location.pathname);
    button.textContent = "Link copied";
  });
});
// Another network has other people, attributes and systems, so only what was typed is kept.
each(".search #network", (select) =>
  select.addEventListener("change", () => {
    const kept = new URLSearchParams({ network: select.value });
    each("[data-kept]", ({ name, value }) => value && kept.set(name, value));
    location.search = kept;
  }),
);
