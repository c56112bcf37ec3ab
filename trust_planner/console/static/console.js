// Keeps a page's live parts up to date, and sends taps without leaving it.
"use strict";

const PATIENCE = 5000, TAP_PATIENCE = 60000;  // milliseconds
const words = document.currentScript.dataset;  // in the page's language
const sources = new WeakMap();
let taps = 0, tapping = false, pressing = false;

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// Replace the parts that have changed. What is open, typed or focused stays so.
// While the steps are open they stay as they are and where they are, so that no tap lands on another.
function update(page) {
  const held = document.querySelector("[data-hold][open]");
  for (const part of document.querySelectorAll("[data-above-taps]")) {
    part.style.height = held ? `${part.getBoundingClientRect().height}px` : "";
    part.style.overflow = held ? "hidden" : "";
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.innerHTML === sources.get(part) || part.contains(held)) continue;
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    const open = [...part.querySelectorAll("details[open][id]")].map((details) => details.id);
    const typed = [...part.querySelectorAll("input[type=text][id]")].map((input) => [input.id, input.value]);
    sources.set(part, fresh.innerHTML);
    part.replaceChildren(...fresh.childNodes);
    for (const id of open) document.getElementById(id)?.setAttribute("open", "");
    for (const [id, value] of typed) Object.assign(document.getElementById(id) ?? {}, { value });
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

function setConnection(text) {
  const banner = document.getElementById("connection");
  if (banner.textContent !== text) banner.textContent = text;
}

async function poll(address, tag = "") {
  const tapsBefore = taps;
  let seconds = 1;
  try {
    if (!document.hidden) {
      const options = { headers: { "If-None-Match": tag }, signal: AbortSignal.timeout(PATIENCE) };
      const response = await fetch(address, options);
      if (response.status !== 304 && !response.ok && response.status !== 403) throw new Error();
      seconds = response.headers.get("Poll-After") ?? seconds;
      const page = response.ok && (await parsed(response));
      // A button must not change under a finger, nor an older page replace a tap's.
      if (page && !pressing && !tapping && taps === tapsBefore) {
        update(page);
        // What was held back must be fetched again.
        tag = document.querySelector("[data-hold][open]") ? "" : response.headers.get("ETag");
      }
      setConnection(response.status === 403 ? words.link_invalid : "");
    }
  } catch {
    setConnection(words.no_connection);
  }
  setTimeout(poll, 1000 * seconds, address, tag);
}

function showReply(text) {
  document.getElementById("reply-text").textContent = text;
  document.getElementById("reply").hidden = false;
}

async function tap(event) {
  event.preventDefault();
  if (tapping) return;
  const body = new URLSearchParams(new FormData(event.target));
  if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
  tapping = true;
  showReply(words.one_moment);
  try {
    const options = { method: "POST", body, signal: AbortSignal.timeout(TAP_PATIENCE) };
    const page = await parsed(await fetch(location.pathname, options));
    document.querySelector("[data-hold][open]")?.removeAttribute("open");
    update(page);
    showReply(page.getElementById("reply-text").textContent);
    event.target.querySelector("#asked")?.select();  // so that the next question replaces it
  } catch {
    showReply(words.not_sent);
  }
  tapping = false;
  taps += 1;
}

for (const part of document.querySelectorAll("[data-live]")) sources.set(part, part.innerHTML);
for (const it of document.querySelectorAll("[data-poll]")) poll(it.dataset.poll || location.pathname);
for (const it of document.querySelectorAll("[data-load]")) fetch(it.dataset.load).then(parsed).then(update);
for (const button of document.querySelectorAll("[data-print]")) {
  button.addEventListener("click", () => print());
}
if (document.getElementById("reply")) {
  document.addEventListener("submit", tap);
  document.addEventListener("pointerdown", () => (pressing = true));
  for (const name of ["pointerup", "pointercancel"]) document.addEventListener(name, () => (pressing = false));
  document.getElementById("reply-close").addEventListener("click", () => (document.getElementById("reply").hidden = true));
}

// An invitation that is opened again leads back to the same participant. Unlike a cookie, this
// storage is not shared with other ports.
for (const main of document.querySelectorAll("[data-study]")) {
  const key = `study ${main.dataset.study}`, begun = localStorage.getItem(key);
  const offer = (isOffered) => {
    document.getElementById("begun").hidden = !isOffered;
    document.getElementById("page").hidden = isOffered;
  };
  if (main.dataset.part === "withdrawn") localStorage.removeItem(key);
  else if (main.dataset.part !== "consent") localStorage.setItem(key, location.pathname);
  else if (begun && begun !== location.pathname) {
    document.getElementById("go-on").href = begun;
    document.getElementById("someone-else").addEventListener("click", () => offer(false));
    offer(true);
  }
}
