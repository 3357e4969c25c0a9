"use strict";
// Text goes into the page as text. The only HTML is what the server has rendered and cleaned.

const $ = (id) => document.getElementById(id);
const address = new URL(location);
const assignment = $("assignment").value;
const tab = crypto.randomUUID();
const HEARTBEAT_MS = 5000;
const NUMBER_KEYS = 9; // so many rubric items and kept comments have a key
const QUESTION_PREFIX = "q:";

// The records that the server sends are defined in marking/views.py.
let view = ""; // "queue", "all", or the prefix and a question's id
let question = null; // a ShownQuestion
let rows = []; // a Row for each student
let work = null; // the Work on show, with the mark as it is stored
let ticked = new Set(); // positions in the rubric
let keptComments = [];
let previousKey = ""; // the student shown before this one
let refusedMark = null; // a mark of ours that another marker's got in ahead of
const lineOf = new Map(); // each student's element in the list, by key

// Talking to the server

class Conflict extends Error {}

function questionId() {
  return view.startsWith(QUESTION_PREFIX) ? view.slice(QUESTION_PREFIX.length) : "";
}

async function call(path, fields = {}) {
  const who = $("who").value.trim() || $("who").defaultValue;
  const body = { assignment, question: questionId(), queue: view === "queue", tab, who, ...fields };
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Token": address.searchParams.get("token") },
      body: JSON.stringify(body),
    });
  } catch {
    throw new Error("The server is not answering. Is `autograder serve` still running?");
  }
  if (!response.ok) throw await errorFrom(response);
  return response.json();
}

async function errorFrom(response) {
  if (response.status === 403) return new Error("The server was restarted. Open the new link that it printed.");
  const refusal = await response.json().catch(() => ({}));
  if (response.status === 409) return new Conflict(refusal.error);
  return new Error(refusal.error ?? `The server failed (${response.status}).`);
}

// One action at a time, and keys typed meanwhile wait their turn, so a fast marker's keys never land on
// the wrong student. If an action fails they are dropped, as they were meant for a page that never came.
let busy = false;
const backlog = [];

function setBusy(value) {
  busy = value;
  document.body.ariaBusy = value;
}

async function enqueue(action) {
  backlog.push(action);
  if (busy) return;
  setBusy(true);
  while (backlog.length) {
    const next = backlog.shift();
    try {
      const pending = next();
      if (pending) await pending;
    } catch (error) {
      backlog.length = 0;
      tell(error.message, "wrong");
    }
  }
  setBusy(false);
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
  $("restore").hidden = !refusedMark;
  if (text) $("notice").scrollIntoView({ block: "nearest" });
}

function drawRows() {
  const wanted = $("find").value.toLowerCase();
  for (const row of rows) {
    if (!lineOf.has(row.key)) addLine(row);
    const line = lineOf.get(row.key);
    const status = rowStatus(row);
    if (line.lastChild.textContent !== status) line.lastChild.textContent = status;
    line.classList.toggle("waiting", row.waiting);
    line.hidden = !row.label.toLowerCase().includes(wanted);
  }
  drawProgress();
}

function addLine(row) {
  const onclick = () => enqueue(() => goTo(row.key));
  const line = make("div", { onclick }, make("span", {}, row.label), make("span", {}));
  $("rows").append(line);
  lineOf.set(row.key, line);
}

function rowStatus(row) {
  if (row.held_by) return row.held_by;
  if (row.waiting) return "●";
  return String(row.points ?? "–");
}

function drawProgress() {
  const left = rows.filter((row) => row.waiting).length;
  const done = rows.length - left;
  $("progress").hidden = !question.written;
  $("progress").value = done / Math.max(rows.length, 1);
  $("count").textContent = question.written ? `${done} of ${rows.length} marked` : `${rows.length} listed`;
  if (view === "queue") $("count").textContent += `, ${left} to accept`;
}

function keyHint(position, modifier = "") {
  return position < NUMBER_KEYS ? make("kbd", {}, `${modifier}${position + 1}`) : "";
}

function drawComments(comments) {
  if (JSON.stringify(comments) === JSON.stringify(keptComments)) return;
  keptComments = comments;
  $("comments").replaceChildren(...comments.map(commentLine));
}

function commentLine(text, position) {
  const reuse = make("button", { className: "link reuse" }, text);
  reuse.onclick = () => enqueue(() => reuseComment(position));
  const forget = make("button", { className: "link", title: "Forget this comment" }, "×");
  forget.onclick = () => enqueue(() => forgetComment(text));
  return make("div", {}, keyHint(position, "⇧"), reuse, forget);
}

function drawQuestion() {
  $("prompt").innerHTML = question.prompt;
  $("model-answer").innerHTML = question.model_answer;
  $("asked").hidden = !question.prompt;
  $("model").hidden = !question.model_answer;
  $("points-label").textContent = question.written ? "Points" : "Override";
  $("out-of").textContent = `/ ${question.points}`;
  $("advice").textContent = question.written ? "" : "Leave it empty to keep the computed mark.";
  if (!questionId()) $("advice").textContent += " A total set here is final: no late penalty is taken from it.";
  $("rubric").replaceChildren(...question.rubric.map(rubricButton));
}

function rubricButton(item, position) {
  const signedPoints = item.points > 0 ? `+${item.points}` : item.points;
  return make(
    "button",
    { onclick: () => enqueue(() => tick(position)) },
    keyHint(position),
    make("span", { innerHTML: item.html }),
    make("b", { className: "points" }, signedPoints),
  );
}

function drawForm() {
  for (const [position, button] of [...$("rubric").children].entries()) {
    button.ariaPressed = ticked.has(position);
  }
  $("state").textContent = formState();
}

function formState() {
  if (isUnsaved()) return "Not saved yet";
  if (work.mark.points !== null) return `Marked by ${work.marked_by}`;
  return question.written ? "Not marked" : "";
}

function fill(mark) {
  ticked = new Set(mark.rubric);
  $("points").value = mark.points ?? "";
  $("comment").value = mark.comment;
  drawForm();
}

async function show(next) {
  if (work && next?.key !== work.key) previousKey = work.key;
  lineOf.get(work?.key)?.removeAttribute("aria-current");
  work = next;
  refusedMark = null;
  tell("");
  for (const id of ["sheet", "form", "whole"]) $(id).hidden = !work;
  if (!work) return;
  drawWork();
  document.activeElement.blur();
  highlightLine();
  $("sheet").firstElementChild.scrollIntoView({ block: "nearest" });
  $("notebook").replaceChildren();
  await loadNotebook();
}

function drawWork() {
  $("student").textContent = work.label;
  $("work").innerHTML = work.html;
  $("held").hidden = !work.held_by;
  $("held").textContent = `${work.held_by} has this open`;
  $("accept").hidden = !work.review;
  $("points").placeholder = question.written ? "" : (work.computed ?? "");
  fill(work.mark);
}

// Marks the student on show in the list, and scrolls them to its middle.
function highlightLine() {
  const line = lineOf.get(work.key);
  if (!line) return;
  line.ariaCurrent = true;
  const list = $("rows");
  const offset = line.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollTop += offset - list.clientHeight / 2;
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

function isUnsaved() {
  if (work === null) return false;
  const mark = draft();
  return Number.isNaN(mark.points) || JSON.stringify(mark) !== JSON.stringify(work.mark);
}

function sumOfItems(positions) {
  let sum = 0;
  for (const position of positions) sum += question.rubric[position].points;
  return sum;
}

function tickedPoints() {
  if (!ticked.size) return null;
  // A rubric of deductions alone counts down from full marks.
  const start = question.rubric.some((item) => item.points > 0) ? 0 : question.points;
  const sum = Number((start + sumOfItems(ticked)).toFixed(4));
  return Math.min(Math.max(sum, 0), question.points);
}

function tick(position) {
  if (position >= question.rubric.length) return;
  if (ticked.has(position)) ticked.delete(position);
  else ticked.add(position);
  fill({ ...draft(), points: tickedPoints() });
}

function giveFullMarks() {
  const credits = [...question.rubric.keys()].filter((position) => question.rubric[position].points > 0);
  // Items that add up to more than the question are alternatives, and only the marker knows which apply.
  const areAlternatives = sumOfItems(credits) > question.points + 1e-9;
  fill({ ...draft(), points: question.points, rubric: areAlternatives ? ticked : credits });
}

function giveNoMarks() {
  fill({ ...draft(), points: 0, rubric: [] });
}

function clearForm() {
  fill({ points: null, rubric: [], comment: "" });
}

function restoreRefusedMark() {
  fill(refusedMark);
  refusedMark = null;
  tell("");
}

function reuseComment(position) {
  const kept = keptComments[position];
  const typed = draft().comment;
  if (!kept || typed.includes(kept)) return;
  fill({ ...draft(), comment: typed ? `${typed}\n\n${kept}` : kept });
}

async function keepComment() {
  drawComments(await call("comments/save", { comment: draft().comment }));
}

async function forgetComment(comment) {
  drawComments(await call("comments/forget", { comment }));
}

async function save() {
  if (!isUnsaved()) return;
  const mark = draft();
  if (mark.points !== null && !Number.isFinite(mark.points)) throw new Error("Points must be a number.");
  if (mark.points === null && ticked.size) throw new Error("Type the points, or untick the rubric.");
  const { key, attempt, revision } = work;
  const rubric = mark.rubric.map((position) => question.rubric[position]);
  let saved;
  try {
    saved = await call("mark", { ...mark, rubric, key, attempt, revision });
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    await show(await call("work", { key }));
    refusedMark = mark;
    throw new Error(`${error.message} Yours was not saved, and the page now shows what is stored.`);
  }
  Object.assign(work, { mark, revision: saved.revision, marked_by: "you" });
  const changes = { points: saved.score };
  if (question.written) changes.waiting = saved.score === null;
  updateRow(key, changes);
  drawForm();
}

function updateRow(key, changes) {
  const row = rows.find((each) => each.key === key);
  if (row) Object.assign(row, changes);
  drawRows();
}

// Moving

function visibleRows() {
  return rows.filter((row) => !lineOf.get(row.key).hidden);
}

async function goTo(key) {
  await save();
  if (key) await show(await call("work", { key }));
}

async function step(by) {
  const listed = visibleRows();
  const position = listed.findIndex((row) => row.key === work?.key);
  const next = listed[position + by];
  await goTo(next?.key);
  if (!next) stop(by > 0 ? "That was the last in the list." : "This is the first in the list.");
}

// Saves, and goes to the next student who needs a marker.
async function advance() {
  if (!question.written && view !== "queue") return step(1);
  const [, next] = await Promise.all([save(), call("next", { key: work.key })]); // shown only if the save held
  if (next) return show(next);
  await heartbeat();
  const waiting = rows.filter((row) => row.waiting);
  if (waiting.some((row) => row.key === work.key)) stop("This is the last one that needs you.");
  else if (waiting.length) stop(`Other markers have the last ${waiting.length} open.`, "right");
  else stop("All done here. Press ] for the next question.", "right");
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
  updateRow(work.key, { waiting: false });
  await show(await call("work", { key: work.key }));
  await advance();
}

// Opens a view at this student, or else at the first who needs a marker.
async function openView(chosen, key) {
  $("view").value = view; // the menu stays as it was if the save fails
  await save();
  await show(null);
  view = chosen;
  $("view").value = view;
  previousKey = "";
  address.hash = encodeURIComponent(view);
  history.replaceState(null, "", address);
  [question, rows] = await Promise.all([call("question"), call("rows")]);
  drawQuestion();
  lineOf.clear();
  $("rows").replaceChildren();
  $("find").value = "";
  drawRows();
  if (key) await goTo(key);
  else await showFirst();
  if (!work) stop(view === "queue" ? "No submission needs a look." : "Nobody has answered this question.");
  await heartbeat();
}

async function showFirst() {
  if (rows.some((row) => row.waiting)) {
    const next = await call("next");
    if (next) return show(next);
  }
  return goTo(rows[0]?.key);
}

function stepView(by) {
  const option = $("view").options[$("view").selectedIndex + by];
  if (option) return openView(option.value);
}

async function openAssignment(name) {
  $("assignment").value = assignment; // the menu stays as it was if the save fails
  await save();
  address.searchParams.set("assignment", name);
  address.hash = "";
  location.assign(address);
}

// Tells the server what we have open, and learns what the other markers have done.
async function heartbeat() {
  const viewBefore = view;
  const revisionBefore = work?.revision;
  const [news, freshRows] = await Promise.all([
    call("heartbeat", { key: work?.key }),
    question.written ? call("rows") : null,
  ]);
  if (view !== viewBefore) return;
  drawComments(news.comments);
  $("trouble").hidden = !news.trouble;
  $("trouble").textContent = `Marks are being saved, but the files are behind. ${news.trouble}`;
  const savedMeanwhile = work?.revision !== revisionBefore;
  if (freshRows && !savedMeanwhile) rows = freshRows;
  drawRows();
}

// Keys and buttons

function toggle(id) {
  $(id).open = !$(id).open;
}

function editPoints() {
  $("points").focus();
  $("points").select();
}

const pageKeys = {
  "[": () => stepView(-1),
  "]": () => stepView(1),
  "/": () => $("find").focus(),
  "?": () => $("keys").showModal(),
};
const workKeys = {
  enter: advance,
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  f: giveFullMarks,
  x: clearForm,
  p: editPoints,
  c: () => $("comment").focus(),
  k: keepComment,
  u: () => goTo(previousKey),
  a: accept,
  m: () => toggle("model"),
  n: () => toggle("whole"),
};
const buttons = {
  save: advance,
  previous: () => step(-1),
  following: () => step(1),
  zero: giveNoMarks,
  full: giveFullMarks,
  keep: keepComment,
  accept,
  restore: restoreRefusedMark,
  help: () => $("keys").showModal(),
  close: () => $("keys").close(),
};

function hasControl(event) {
  return event.ctrlKey || event.metaKey;
}

// Gives what a key does where the focus now is. Undefined leaves it to the browser.
function actionFor(event) {
  const focus = document.activeElement;
  const key = event.key.toLowerCase();
  if ($("keys").open || event.isComposing) return undefined;
  if (key === "escape") return () => focus.blur();
  if (key === "enter") {
    if (focus === $("find")) return () => goTo(visibleRows()[0]?.key);
    if (work && (hasControl(event) || focus === $("points"))) return advance;
    if (focus !== document.body) return undefined;
  }
  if (focus.matches("input, textarea, select")) return undefined;
  if (pageKeys[key] && !event.metaKey) return pageKeys[key];
  if (hasControl(event) || event.altKey || !work) return undefined;
  return actionForDigit(event) ?? workKeys[key];
}

function actionForDigit(event) {
  // By position first, since Shift + 1 types something else on every layout.
  const match = /^Digit(\d)$/.exec(event.code) ?? /^(\d)$/.exec(event.key);
  if (!match) return undefined;
  const digit = Number(match[1]);
  if (digit === 0) return giveNoMarks;
  if (event.shiftKey) return () => reuseComment(digit - 1);
  return () => tick(digit - 1);
}

// Acts on a key that was typed while the page was busy.
function replay(event) {
  const action = actionFor(event);
  if (action) return action();
  const inTextBox = document.activeElement.matches("input, textarea");
  if (inTextBox && event.key.length === 1) document.execCommand("insertText", false, event.key);
}

function canBeTypedAhead(event) {
  if (event.key.length === 1) return !hasControl(event);
  return ["Enter", "Escape", "ArrowLeft", "ArrowRight"].includes(event.key);
}

function onKeyDown(event) {
  const action = busy && canBeTypedAhead(event) ? () => replay(event) : actionFor(event);
  if (!action) return;
  event.preventDefault();
  const mayRepeat = !busy && event.key.startsWith("Arrow");
  if (!event.repeat || mayRepeat) enqueue(action);
}

function onClick(event) {
  const byMouse = event.detail > 0;
  if (byMouse) event.target.closest("button, summary")?.blur(); // or Enter would press it again
  const linkedQuestion = event.target.dataset.question;
  if (linkedQuestion) enqueue(() => openView(QUESTION_PREFIX + linkedQuestion, work.key));
}

function viewInAddress() {
  const views = [...$("view").options].map((option) => option.value);
  return views.find((each) => `#${encodeURIComponent(each)}` === location.hash) ?? views[0];
}

// Starting

for (const [id, action] of Object.entries(buttons)) $(id).onclick = () => enqueue(action);
addEventListener("keydown", onKeyDown);
addEventListener("click", onClick);
addEventListener("beforeunload", (event) => {
  if (isUnsaved()) event.preventDefault();
});
$("form").oninput = drawForm;
$("find").oninput = drawRows;
$("whole").ontoggle = () => enqueue(loadNotebook);
$("view").onchange = () => {
  const chosen = $("view").value;
  enqueue(() => openView(chosen));
};
$("assignment").onchange = () => {
  const chosen = $("assignment").value;
  enqueue(() => openAssignment(chosen));
};
$("who").value = localStorage.getItem("who") || $("who").value;
$("who").oninput = () => localStorage.setItem("who", $("who").value);

enqueue(() => openView(viewInAddress()));
setInterval(() => {
  if (question && !busy) heartbeat().catch((error) => tell(error.message, "wrong"));
}, HEARTBEAT_MS);
