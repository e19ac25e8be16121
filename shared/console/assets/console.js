// Keys, the boxes on the page, and uploads. Forms and links do everything else.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const on = (type, listener) => document.addEventListener(type, listener);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// ---- Signing in

function offerSignIn() {
  const form = one("#sign-in");
  if (!form || !location.hash) return;
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.hidden = false;
  one("#no-link").hidden = true;
  one("button", form).focus();
}
addEventListener("hashchange", offerSignIn);
offerSignIn();

// ---- Lists

function markRow(row) {
  one("[data-row].current")?.classList.remove("current");
  row?.classList.add("current");
}

function stepRow(step) {
  const rows = all("[data-row]");
  const at = rows.indexOf(one("[data-row].current"));
  const row = rows[Math.max(0, Math.min(rows.length - 1, at + step))];
  markRow(row);
  one("a[href]", row)?.focus();
}

on("focusin", ({ target }) => target.closest("[data-row]") && markRow(target.closest("[data-row]")));
markRow(one("[data-current]"));

on("change", ({ target }) => {
  if (target.matches("[data-all]")) {
    for (const box of all("[name=seen]", target.form)) box.checked = target.checked;
  }
  const count = one("[data-ticked]");
  if (count) count.textContent = `${all("[name=seen]:checked").length} ticked`;
  target.closest("[data-auto]")?.requestSubmit();
});

on("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// ---- The page beside the form

const fieldNamed = (name) => document.getElementById(`field-${name}`);
const isSame = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase() || (a && b && +a === +b);
let litField = null;

function light(field) {
  litField = field;
  const sheets = one(".sheets");
  if (!field || !sheets) return;
  for (const box of all("rect", sheets)) {
    const isIts = box.dataset.field === field.name;
    box.classList.toggle("rival", isIts);
    box.classList.toggle("lit", isIts && Boolean(isSame(box.dataset.value, field.value)));
  }
  const box = (one(".lit", sheets) ?? one(".rival", sheets))?.getBoundingClientRect();
  const frame = sheets.getBoundingClientRect();
  if (!box) return;
  // Only the frame scrolls, so that the form stays where it is.
  if (box.top < frame.top || box.bottom > frame.bottom) {
    sheets.scrollTop += box.top - frame.top - (frame.height - box.height) / 2;
  }
  if (box.left < frame.left || box.right > frame.right) {
    sheets.scrollLeft += box.left - frame.left - (frame.width - box.width) / 2;
  }
}

function markRivals() {
  for (const rival of all("[data-rival]")) {
    const field = one("[id^=field-]", rival.closest(".field"));
    rival.setAttribute("aria-pressed", Boolean(isSame(rival.dataset.rival, field.value)));
  }
}

function take(field, value) {
  if (!field || field.disabled) return;
  if (!isSame(value, field.value)) field.value = value;
  field.focus();
  light(field);
  markRivals();
}

function stepRival(field, step) {
  const values = all("[data-rival]", field.closest(".field")).map((rival) => rival.dataset.rival);
  const at = values.findIndex((value) => isSame(value, field.value));
  take(field, values.at((at < 0 ? Math.min(step, 0) : at + step) % values.length));
}

const follow = ({ target }) => target.id?.startsWith("field-") && (light(target), markRivals());
on("focusin", follow);
on("input", follow);
document.addEventListener("load", () => light(litField), true);
light(one("[id^=field-][autofocus]"));
one("[id^=field-][autofocus]")?.closest(".field").scrollIntoView({ block: "nearest" });
markRivals();

// Safari gives a button no focus, so the list would close before the click.
on("mousedown", (event) => event.target.matches("[data-rival]") && event.preventDefault());
on("click", ({ target }) => {
  if (target.matches("[data-rival]")) {
    take(one("[id^=field-]", target.closest(".field")), target.dataset.rival);
  } else if (target.matches(".viewer:first-child rect")) {
    // A click only points at the field, unless that field is the one being checked.
    const field = fieldNamed(target.dataset.field);
    take(field, field === litField ? target.dataset.value : field?.value);
  } else if (target.matches("[data-zoom]")) {
    target.setAttribute("aria-pressed", target.getAttribute("aria-pressed") !== "true");
    light(litField);
  }
});
document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".removal[open]")) one("input", target).focus();
}, true);

// ---- Keys

function press(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const row = one("[data-row].current");
  const usable = all(selector).filter((it) => !it.closest("[data-row]") && it.checkVisibility());
  const control = (row && one(selector, row)) ?? usable.at(-1);
  if (control?.matches("input:not([type=checkbox])")) control.focus();
  else if (control?.matches("summary") && control.parentNode.open) one("input", control.parentNode).focus();
  else if (control?.matches("summary")) (control.click(), one("input", control.parentNode).focus());
  else control?.click();
  return Boolean(control);
}

on("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("input:not([type=checkbox], [type=radio]), select");
  const hasRivals = target.matches("input:not([list])") && target.closest(".field:has([data-rival])");
  if (event.isComposing || event.altKey) return;
  if (key === "Enter" && event.repeat) {
    // A key that is held down must not decide the next bill unseen.
  } else if (key === "Enter" && target.dataset.enter) {
    one(`button[value=${target.dataset.enter}]`, target.form).click();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey) && one("#decision .primary")) {
    one("#decision .primary").click();
  } else if (event.ctrlKey || event.metaKey) {
    return;
  } else if (key === "Escape" && isTyping) {
    target.closest(".removal")?.removeAttribute("open");
    target.blur();
  } else if (hasRivals && (key === "ArrowDown" || key === "ArrowUp")) {
    stepRival(target, key === "ArrowDown" ? 1 : -1);
  } else if (isTyping) {
    return;
  } else if ((key === "j" || key === "k") && one("[data-row]")) {
    stepRow(key === "j" ? 1 : -1);
  } else if (event.repeat || !press(key)) {
    return;
  }
  event.preventDefault();
});

// ---- Waiting for the worker

/** Asks for a page, ever more slowly, until `isDone` accepts it. */
async function poll(url, isDone) {
  for (let wait = 300; wait < 30000; wait *= 1.3) {
    await pause(wait);
    const answer = await fetch(url).catch(() => null);
    if (answer?.status === 401) return;
    if (!answer?.ok) continue;
    if (isDone(new DOMParser().parseFromString(await answer.text(), "text/html"))) return;
  }
}

for (const place of all("[data-pending]")) {
  poll(place.dataset.pending, (page) => {
    if (one("[data-pending]", page)) return false;
    const drawn = one(place.matches("[data-thumbnail]") ? "img" : ".viewer", page);
    if (drawn) place.replaceWith(drawn);
    light(litField);
    return true;
  });
}

for (const { id } of all("[data-refresh]")) {
  poll(location.href, (page) => {
    const fresh = page.getElementById(id);
    document.getElementById(id).replaceWith(fresh);
    return !fresh.matches("[data-refresh]");
  });
}

if (one("[data-reload]")) {
  poll(location.href, (page) => !one("[data-reload]", page) && (location.reload(), true));
}

// One request looks through only so many documents, so a short page of results is filled here.
for (let older = one("[data-short]"); older; ) {
  if (!one("tbody")) {
    location.replace(older.href);
    break;
  }
  const answer = await fetch(older.href).catch(() => null);
  if (!answer?.ok) break;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  one("tbody").append(...all("tbody tr", page));
  const next = one("#older", page);
  older.replaceWith(next ?? "");
  older = all("tbody tr").length < older.dataset.short && next?.dataset.short ? next : null;
}

// ---- Uploads

/** Returns the file's keys, or throws a sentence. */
async function sendFile(form, file) {
  const megabytes = form.dataset.bytesMax / 2 ** 20;
  if (file.size > form.dataset.bytesMax) throw `It is over ${megabytes} MB.`;
  const body = new FormData();
  for (const name of ["nonce", "memo"]) body.append(name, form.elements[name].value);
  if (file.size > form.dataset.directBytesMax) {
    const { ticket, url } = await (await send("POST", `${form.action}/tickets`)).json();
    await send("PUT", url, file);
    body.append("ticket", ticket);
    body.append("name", file.name);
  } else {
    body.append("file", file);
  }
  return (await send("POST", form.action, body)).json();
}

async function send(method, url, body) {
  const headers = { accept: "application/json" };
  const answer = await fetch(url, { method, body, headers }).catch(() => null);
  if (answer?.ok) return answer;
  throw answer?.status === 401 ? "Sign in again." : "It did not arrive. Send it again.";
}

async function sendFiles(form, files) {
  const [progress, sent, errors] = [one("#progress"), new URLSearchParams(), []];
  if (files.length > form.dataset.filesMax) {
    progress.textContent = `Send up to ${form.dataset.filesMax} files at a time, or zip them.`;
    return;
  }
  for (const [at, file] of files.entries()) {
    progress.textContent = `Sending ${at + 1} of ${files.length}…`;
    try {
      for (const key of await sendFile(form, file)) sent.append("sent", key);
    } catch (why) {
      errors.push(`${file.name} was not sent. ${why}`);
    }
  }
  if (!errors.length) return location.assign(`?${sent}`);
  const element = (name, properties) => Object.assign(document.createElement(name), properties);
  progress.replaceChildren(...errors.map((it) => element("p", { className: "error", textContent: it })));
  if (sent.size) progress.append(element("a", { href: `?${sent}`, textContent: "See the others" }));
}

const upload = one("#upload");
if (upload) {
  on("change", ({ target }) => {
    if (!target.files?.length) return;
    sendFiles(upload, [...target.files]);
    target.value = "";
  });
  on("submit", (event) => event.target === upload && event.preventDefault());
  on("dragover", (event) => (event.preventDefault(), upload.classList.add("dragging")));
  on("dragleave", () => upload.classList.remove("dragging"));
  on("drop", (event) => {
    event.preventDefault();
    upload.classList.remove("dragging");
    if (event.dataTransfer.files.length) sendFiles(upload, [...event.dataTransfer.files]);
  });
}
