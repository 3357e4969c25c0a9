"use strict";
// Text goes into the page as text. The only HTML is what the server has rendered and cleaned.

const $ = (id) => document.getElementById(id);
const address = new URL(location);
const assignment = $("assignment").value;
const tab = crypto.randomUUID();

let view = ""; // "queue", "all", or "q:" and a question's id
let question = null;
let rows = [];
let work = null; // the student on show, with the mark as it is stored
let ticked = new Set();
let comments = [];
let before = ""; // the student shown before this one
let refused = null; // a mark of ours that another marker's got in ahead of
const rowOf = new Map();

// Talking to the server

async function call(path, body = {}) {
  const where = { assignment, question: view.startsWith("q:") ? view.slice(2) : "", queue: view === "queue" };
  const response = await fetch(`/api/${path}`, {
    method: "POST",
    headers: { "X-Token": address.searchParams.get("token") },
    body: JSON.stringify({ ...where, tab, who: $("who").value.trim() || $("who").defaultValue, ...body }),
  }).catch(() => Promise.reject(new Error("The server is not answering. Is `autograder serve` still running?")));
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  const stale = response.status === 403 && "The server was restarted. Open the new link that it printed.";
  throw Object.assign(new Error(error || stale || `The server failed (${response.status}).`), {
    conflict: response.status === 409,
  });
}

// One action at a time, and keys typed meanwhile wait their turn, so a fast marker's keys never land on
// the wrong student. If an action fails they are dropped, as they were meant for a page that never came.
let busy = false;
const backlog = [];

async function act(action) {
  backlog.push(action);
  if (busy) return;
  document.body.ariaBusy = busy = true;
  while (backlog.length) {
    try {
      const pending = backlog.shift()();
      if (pending) await pending;
    } catch (error) {
      backlog.length = 0;
      tell(error.message, "wrong");
    }
  }
  document.body.ariaBusy = busy = false;
}

// Drawing

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function tell(text, tone = "info") {
  $("notice").hidden = !text;
  $("notice").className = `callout ${tone}`;
  $("notice-text").textContent = text;
  $("restore").hidden = !refused;
  if (text) $("notice").scrollIntoView({ block: "nearest" });
}

function drawRows() {
  const wanted = $("find").value.toLowerCase();
  for (const row of rows) {
    if (!rowOf.has(row.key)) {
      const line = make("div", { onclick: () => act(() => go(row.key)) }, make("span", {}, row.label), make("span", {}));
      rowOf.set(row.key, $("rows").appendChild(line));
    }
    const line = rowOf.get(row.key);
    const status = String(row.held_by || (row.waiting ? "●" : (row.points ?? "–")));
    if (line.lastChild.textContent !== status) line.lastChild.textContent = status;
    line.classList.toggle("waiting", row.waiting);
    line.hidden = !row.label.toLowerCase().includes(wanted);
  }
  const done = rows.filter((row) => !row.waiting).length;
  const left = rows.length - done;
  $("progress").hidden = !question.written;
  $("progress").value = done / (rows.length || 1);
  $("count").textContent = question.written ? `${done} of ${rows.length} marked` : `${rows.length} listed`;
  if (view === "queue") $("count").textContent += `, ${left} to accept`;
}

function drawComments(kept) {
  if (JSON.stringify(kept) === JSON.stringify(comments)) return;
  comments = kept;
  const forget = async (comment) => drawComments(await call("comments/forget", { comment }));
  $("comments").replaceChildren(
    ...kept.map((text, n) =>
      make(
        "div",
        {},
        n < 9 ? make("kbd", {}, `⇧${n + 1}`) : "",
        make("button", { className: "link reuse", onclick: () => act(() => reuse(n)) }, text),
        make("button", { className: "link", title: "Forget this comment", onclick: () => act(() => forget(text)) }, "×"),
      ),
    ),
  );
}

function drawForm() {
  [...$("rubric").children].forEach((button, n) => (button.ariaPressed = ticked.has(n)));
  const marked = work.mark.points !== null ? `Marked by ${work.marked_by}` : question.written ? "Not marked" : "";
  $("state").textContent = changed() ? "Not saved yet" : marked;
}

function fill(mark) {
  ticked = new Set(mark.rubric);
  $("points").value = mark.points ?? "";
  $("comment").value = mark.comment;
  drawForm();
}

async function show(next) {
  if (work && next?.key !== work.key) before = work.key;
  rowOf.get(work?.key)?.removeAttribute("aria-current");
  work = next;
  refused = null;
  tell("");
  $("sheet").hidden = $("form").hidden = $("whole").hidden = !work;
  if (!work) return;
  $("student").textContent = work.label;
  $("work").innerHTML = work.html;
  $("held").hidden = !work.held_by;
  $("held").textContent = `${work.held_by} has this open`;
  $("accept").hidden = !work.review;
  $("points").placeholder = question.written ? "" : (work.computed ?? "");
  fill(work.mark);
  document.activeElement.blur();
  const line = rowOf.get(work.key);
  if (line) {
    line.ariaCurrent = true;
    $("rows").scrollTop += line.getBoundingClientRect().top - $("rows").getBoundingClientRect().top - $("rows").clientHeight / 2;
  }
  $("sheet").firstElementChild.scrollIntoView({ block: "nearest" });
  $("notebook").replaceChildren();
  await loadNotebook();
}

async function loadNotebook() {
  if (work && $("whole").open) $("notebook").innerHTML = await call("notebook", { key: work.key });
}

// The mark in the form

function draft() {
  const typed = $("points").value.trim().replace(",", ".");
  const rubric = [...ticked].sort((a, b) => a - b);
  return { points: typed === "" ? null : Number(typed), rubric, comment: $("comment").value.trim() };
}

function changed() {
  return work !== null && (Number.isNaN(draft().points) || JSON.stringify(draft()) !== JSON.stringify(work.mark));
}

function tick(n) {
  if (n >= question.rubric.length) return;
  if (!ticked.delete(n)) ticked.add(n);
  // A rubric of deductions alone counts down from full marks.
  const start = question.rubric.some(([points]) => points > 0) ? 0 : question.points;
  const sum = [...ticked].reduce((total, item) => total + question.rubric[item][0], start);
  const points = Math.min(Math.max(Number(sum.toFixed(4)), 0), question.points);
  fill({ ...draft(), points: ticked.size ? points : null });
}

function fullMarks() {
  const earned = question.rubric.flatMap(([points], n) => (points > 0 ? [n] : []));
  const sum = earned.reduce((total, n) => total + question.rubric[n][0], 0);
  // Items that add up to more than the question are alternatives, and only the marker knows which apply.
  fill({ ...draft(), points: question.points, rubric: sum > question.points + 1e-9 ? ticked : earned });
}

function reuse(n) {
  const { comment } = draft();
  if (!comments[n] || comment.includes(comments[n])) return;
  fill({ ...draft(), comment: [comment, comments[n]].filter(Boolean).join("\n\n") });
}

async function save() {
  if (!changed()) return;
  const mark = draft();
  const { key, attempt, revision } = work;
  if (mark.points !== null && !Number.isFinite(mark.points)) throw new Error("Points must be a number.");
  if (mark.points === null && ticked.size) throw new Error("Type the points, or untick the rubric.");
  const rubric = mark.rubric.map((n) => question.rubric[n].slice(0, 2));
  try {
    const saved = await call("mark", { ...mark, rubric, key, attempt, revision });
    Object.assign(work, { mark, revision: saved.revision, marked_by: "you" });
    update(key, { points: saved.score, ...(question.written && { waiting: saved.score === null }) });
    drawForm();
  } catch (error) {
    if (error.conflict) {
      await show(await call("work", { key }));
      refused = mark;
      error.message += " Yours was not saved, and the page now shows what is stored.";
    }
    throw error;
  }
}

function update(key, changes) {
  Object.assign(rows.find((row) => row.key === key) ?? {}, changes);
  drawRows();
}

// Moving

async function go(key) {
  await save();
  if (key) await show(await call("work", { key }));
}

async function step(by) {
  const listed = rows.filter((row) => !rowOf.get(row.key).hidden);
  const next = listed[listed.findIndex((row) => row.key === work?.key) + by];
  await go(next?.key);
  if (!next) stop(by > 0 ? "That was the last in the list." : "This is the first in the list.");
}

async function advance() {
  if (!question.written && view !== "queue") return step(1);
  const [, next] = await Promise.all([save(), call("next", { key: work.key })]); // shown only if the save held
  if (next) return show(next);
  await pulse();
  const left = rows.filter((row) => row.waiting && row.key !== work.key).length;
  const here = rows.some((row) => row.waiting && row.key === work.key);
  if (here) stop("This is the last one that needs you.");
  else stop(left ? `Other markers have the last ${left} open.` : "All done here. Press ] for the next question.", "right");
}

function stop(text, tone) {
  backlog.length = 0; // keys typed ahead were for a student who is not there
  document.activeElement.blur();
  tell(text, tone);
}

async function accept() {
  if (!work.review) return;
  await save();
  await call("accept", { key: work.key, attempt: work.attempt });
  update(work.key, { waiting: false });
  await show(await call("work", { key: work.key }));
  await advance();
}

async function open(chosen, key) {
  $("view").value = view;
  await save();
  await show(null);
  $("view").value = view = chosen;
  before = "";
  address.hash = encodeURIComponent(view);
  history.replaceState(null, "", address);
  [question, rows] = await Promise.all([call("question"), call("rows")]);
  $("prompt").innerHTML = question.prompt;
  $("model-answer").innerHTML = question.model_answer;
  $("asked").hidden = !question.prompt;
  $("model").hidden = !question.model_answer;
  $("points-label").textContent = question.written ? "Points" : "Override";
  $("out-of").textContent = `/ ${question.points}`;
  $("advice").textContent = question.written ? "" : "Leave it empty to keep the computed mark.";
  if (!view.startsWith("q:")) $("advice").textContent += " A total set here is final: no late penalty is taken from it.";
  $("rubric").replaceChildren(
    ...question.rubric.map(([points, , html], n) =>
      make(
        "button",
        { onclick: () => act(() => tick(n)) },
        n < 9 ? make("kbd", {}, n + 1) : "",
        make("span", { innerHTML: html }),
        make("b", { className: "points" }, points > 0 ? `+${points}` : points),
      ),
    ),
  );
  rowOf.clear();
  $("rows").replaceChildren();
  $("find").value = "";
  drawRows();
  const waiting = !key && rows.some((row) => row.waiting) && (await call("next"));
  await (waiting ? show(waiting) : go(key || rows[0]?.key));
  if (!work) stop(view === "queue" ? "No submission needs a look." : "Nobody has answered this question.");
  await pulse();
}

function turn(by) {
  const option = $("view").options[$("view").selectedIndex + by];
  return option && open(option.value);
}

// Tells the server what we have open, and learns what the other markers have done.
async function pulse() {
  const [asked, revision] = [view, work?.revision];
  const [news, fresh] = await Promise.all([call("pulse", { key: work?.key }), question.written && call("rows")]);
  if (asked !== view) return;
  drawComments(news.comments);
  $("trouble").hidden = !news.trouble;
  $("trouble").textContent = `Marks are being saved, but the files are behind. ${news.trouble}`;
  if (fresh && revision === work?.revision) rows = fresh;
  drawRows();
}

// Keys and buttons

const toggle = (id) => void ($(id).open = !$(id).open);
const anywhere = {
  "[": () => turn(-1),
  "]": () => turn(1),
  "/": () => $("find").focus(),
  "?": () => $("keys").showModal(),
};
const onWork = {
  enter: advance,
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  0: () => fill({ ...draft(), points: 0, rubric: [] }),
  f: fullMarks,
  x: () => fill({ points: null, rubric: [], comment: "" }),
  p: () => ($("points").focus(), $("points").select()),
  c: () => $("comment").focus(),
  k: async () => drawComments(await call("comments/save", { comment: draft().comment })),
  u: () => go(before),
  a: accept,
  m: () => toggle("model"),
  n: () => toggle("whole"),
};

// What a key does where the focus now is. Undefined leaves it to the browser.
function actionFor(event) {
  const focus = document.activeElement;
  const key = event.key.toLowerCase();
  const held = event.ctrlKey || event.metaKey;
  if ($("keys").open || event.isComposing) return undefined;
  if (key === "escape") return () => focus.blur();
  if (key === "enter" && focus === $("find")) return () => go(rows.find((row) => !rowOf.get(row.key).hidden)?.key);
  if (key === "enter" && work && (held || focus === $("points"))) return advance;
  if (focus.matches("input, textarea, select") || (key === "enter" && focus !== document.body)) return undefined;
  if (anywhere[key] && !event.metaKey) return anywhere[key];
  if (held || event.altKey || !work) return undefined;
  // By position, since Shift + 1 types something else on every layout.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(key)?.[0];
  if (digit > 0) return () => (event.shiftKey ? reuse(digit - 1) : tick(digit - 1));
  return onWork[digit ?? key];
}

function replay(event) {
  const action = actionFor(event);
  const focus = document.activeElement;
  if (action) return action();
  if (event.key.length === 1 && focus.matches("input, textarea")) document.execCommand("insertText", false, event.key);
}

addEventListener("keydown", (event) => {
  const typed = event.key.length === 1 ? !event.ctrlKey && !event.metaKey : /^(Enter|Escape|Arrow[LR].*)$/.test(event.key);
  const action = busy && typed ? () => replay(event) : actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || (!busy && event.key.startsWith("Arrow"))) act(action);
});

const buttons = { save: advance, previous: onWork.arrowleft, following: onWork.arrowright, zero: onWork[0] };
Object.assign(buttons, { full: fullMarks, keep: onWork.k, accept, help: anywhere["?"], close: () => $("keys").close() });
Object.assign(buttons, { restore: () => (fill(refused), (refused = null), tell("")) });
for (const [id, action] of Object.entries(buttons)) $(id).onclick = () => act(action);

addEventListener("click", ({ target, detail }) => {
  if (detail) target.closest("button, summary")?.blur(); // or Enter would press it again
  if (target.dataset.question) act(() => open(`q:${target.dataset.question}`, work.key));
});
addEventListener("beforeunload", (event) => changed() && event.preventDefault());
$("form").oninput = drawForm;
$("find").oninput = drawRows;
$("whole").ontoggle = () => act(loadNotebook);
$("view").onchange = ({ target: { value } }) => act(() => open(value));
$("assignment").onchange = ({ target: { value } }) =>
  act(async () => {
    $("assignment").value = assignment;
    await save();
    address.searchParams.set("assignment", value);
    address.hash = "";
    location.assign(address);
  });
$("who").value = localStorage.getItem("who") || $("who").value;
$("who").oninput = () => localStorage.setItem("who", $("who").value);

const views = [...$("view").options].map((option) => option.value);
act(() => open(views.find((each) => `#${encodeURIComponent(each)}` === location.hash) ?? views[0]));
setInterval(() => busy || !question || pulse().catch((error) => tell(error.message, "wrong")), 5000);
