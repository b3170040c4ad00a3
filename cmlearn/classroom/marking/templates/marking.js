// Whatever a student or a marker wrote reaches the page as text, never as markup.
const $ = (id) => document.getElementById(id);
const COMMENT_KEYS = "qwertyuiop";
const marker = crypto.getRandomValues(new Uint32Array(3)).join("-");
const xsrf = document.querySelector("[data-xsrf]").dataset.xsrf;
let view, draft, busy, number, visited, comments;

const rounded = (points) => Math.min(Math.round(points * 100) / 100, view.most);
const paragraphs = (text) => text.split("\n\n").map((part) => part.trim()).filter(Boolean);
const toggled = (list, item) => list.includes(item) ? list.filter((each) => each !== item) : [...list, item];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(request) {
  if (busy) return;
  busy = $("comment").readOnly = true;
  try {
    const response = await fetch(location.pathname, {
      method: "POST",
      headers: { "X-XSRFToken": xsrf },
      body: JSON.stringify({ number, marker, ...request }),
    });
    if (response.status === 409) $("error").textContent = (await response.json()).error;
    else return await response.json();
  } catch {
    $("error").textContent = "Nothing was saved, because the server did not answer or no longer " +
      "knows this tab. What you entered is still here. Is `cmlearn course mark` running?";
  } finally {
    busy = $("comment").readOnly = false;
  }
}

function show(reply, remember = true) {
  if (!reply) return;
  if (remember && view?.answer && view.answer.id !== reply.answer?.id) visited.push(view.answer.id);
  view = reply;
  const { answer, ids, waiting } = view;
  comments = [...new Set([...comments, ...view.comments])]; // Each keeps its key.
  $("left").textContent = `${waiting} of ${ids.length} left to mark`;
  Object.assign($("progress"), { max: ids.length, value: ids.length - waiting });
  $("done").hidden = waiting > 0;
  $("work").hidden = $("save").hidden = !answer;
  $("conflict").hidden = true;
  $("error").textContent = "";
  history.replaceState(null, "", `${location.pathname}#${number}/${answer?.id ?? ""}`);
  if (!answer) return;
  // A draft keeps the revision that it began from, so that it cannot replace a mark unseen.
  const kept = JSON.parse(sessionStorage.getItem(answer.id));
  draft = kept ?? { ...answer.mark, revision: answer.revision };
  $("position").textContent = `Answer ${ids.indexOf(answer.id) + 1}`;
  const state = answer.waits ? "To mark" : answer.mark.points === null ? "Left blank: 0" : "Marked";
  $("state").textContent = kept ? "Not saved yet" : state;
  $("state").className = `badge ${kept || answer.waits ? "waiting" : "good"}`;
  $("notice").textContent = answer.why || (answer.shared ? "Another marker may have this open." : "");
  $("text").textContent = answer.text;
  $("printed").textContent = answer.printed;
  $("pictures").replaceChildren(...answer.pictures.map((src) => element("img", { src, alt: "The student's picture" })));
  $("points").max = $("most").textContent = view.most;
  $("rubric").replaceChildren(...view.rubric.map(([words, points], row) =>
    tick(row < 9 && row + 1, words, () => tickRow(words), element("b", {}, rounded(points)))));
  $("reusable").replaceChildren(...comments.map((text, index) =>
    tick(COMMENT_KEYS[index]?.toUpperCase(), text, () => reuse(text))));
  fill();
  $("answer").focus({ preventScroll: true });
  if ($("answer").getBoundingClientRect().top < 0) $("answer").scrollIntoView();
}

function tick(key, words, onchange, ...rest) {
  const box = element("input", { type: "checkbox", value: words, onchange });
  const hint = key ? element("kbd", {}, key) : "";
  return element("label", { className: "tick" }, hint, box, element("span", {}, words), ...rest);
}

function fill() {
  for (const box of $("rubric").querySelectorAll("input")) box.checked = draft.ticked.includes(box.value);
  const used = paragraphs(draft.comment);
  for (const box of $("reusable").querySelectorAll("input")) box.checked = used.includes(box.value);
  for (const id of ["points", "comment"]) {
    if (document.activeElement !== $(id) || draft[id] === view.answer.mark[id]) $(id).value = draft[id] ?? "";
  }
}

function edit(change) {
  if (!busy) {
    Object.assign(draft, change);
    sessionStorage.setItem(view.answer.id, JSON.stringify(draft));
    Object.assign($("state"), { textContent: "Not saved yet", className: "badge waiting" });
    $("error").textContent = "";
  }
  fill();
}

function tickRow(words) {
  const ticked = toggled(draft.ticked, words);
  const earned = view.rubric.filter(([each]) => ticked.includes(each));
  const sum = rounded(earned.reduce((total, [, points]) => total + points, 0));
  edit({ ticked, points: earned.length === view.rubric.length ? view.most : sum });
}

const reuse = (text) => edit({ comment: toggled(paragraphs(draft.comment), text).join("\n\n") });

async function save() {
  if (!view?.answer || busy) return;
  if (draft.points === null) {
    $("error").textContent = "Give a mark first: tick what the answer does, or choose No points.";
    return;
  }
  const { revision, ...mark } = draft;
  const answer = view.answer.id;
  const reply = await ask({ answer, revision, mark });
  if (reply?.conflict) sessionStorage.setItem(answer, JSON.stringify(draft));
  else if (reply) sessionStorage.removeItem(answer);
  // By the second answer the marker knows the question, and needs the room.
  if (reply && !visited.length) document.querySelector(".question:not([hidden]) details").open = false;
  show(reply);
  if (reply?.conflict) {
    const { points, comment } = reply.answer.mark;
    const marked = points === null ? "It has no mark." : `It has ${points} of ${view.most}.`;
    $("theirs").textContent = `${marked} ${comment}`;
    [$("conflict").hidden, $("done").hidden] = [false, true];
  }
}

async function back() {
  if (!view || busy) return;
  const before = view.ids.at(view.answer ? view.ids.indexOf(view.answer.id) - 1 : -1);
  show(await ask({ answer: visited.pop() ?? before }), false);
}

// From an answer that waits, go to the next that does. From a marked one, read on through all.
async function skip() {
  if (!view) return;
  const { answer, ids } = view;
  const following = ids[(ids.indexOf(answer?.id) + 1) % ids.length];
  show(await ask(answer?.waits && view.waiting > 1 ? { after: answer.id } : { answer: following }));
}

async function choose(question, answer = "") {
  if (busy) return void ($("question").value = number);
  const sections = [...document.querySelectorAll(".question")];
  number = $("question").value = sections[question] ? question : 0;
  [view, visited, comments] = [null, [], []];
  $("work").hidden = true;
  sections.forEach((section, index) => (section.hidden = index !== number));
  $("text").classList.toggle("code", sections[number].dataset.code === "1");
  show(await ask({ answer }));
}

$("question").onchange = () => choose(Number($("question").value));
$("points").oninput = () => edit({ points: $("points").value === "" ? null : $("points").valueAsNumber });
$("comment").oninput = () => edit({ comment: $("comment").value });
$("zero").onclick = () => edit({ ticked: [], points: 0 });
$("save").onclick = save;
$("back").onclick = back;
$("skip").onclick = skip;
$("yield").onclick = async () => {
  sessionStorage.removeItem(view.answer.id);
  show(await ask({}));
};
$("insist").onclick = () => {
  const both = new Set([...paragraphs(view.answer.mark.comment), ...paragraphs(draft.comment)]);
  edit({ comment: [...both].join("\n\n"), revision: view.answer.revision });
  save();
};

function actionFor({ key, target, ctrlKey, metaKey, altKey }) {
  if (key === "Escape") return () => $("answer").focus({ preventScroll: true });
  if (key === "Enter") {
    return ctrlKey || metaKey || !target.matches("textarea, button, summary, a, select") ? save : null;
  }
  if (ctrlKey || metaKey || altKey || target.matches("textarea, select, #points")) return;
  if (key === "ArrowLeft") return back;
  if (key === "ArrowRight") return skip;
  if (!view?.answer) return;
  const letter = key.toLowerCase();
  const [row, text] = [view.rubric[key - 1], comments[[...COMMENT_KEYS].indexOf(letter)]];
  if (row) return () => tickRow(row[0]);
  if (text) return () => reuse(text);
  if (key === "0") return $("zero").onclick;
  if (!view.rubric.length && /^\d$/.test(key)) return () => edit({ points: Number(key) });
  if (letter === "m") return () => ($("points").focus(), $("points").select());
  if (letter === "c") return () => $("comment").focus();
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (action) event.preventDefault();
  if (action && !event.repeat) action();
});
// After a click, Enter means "save" again, and not "press that button once more".
addEventListener("click", ({ target, detail }) => detail && target.closest("button, summary")?.blur());
addEventListener("beforeunload", (event) => sessionStorage.length && event.preventDefault());

const [question, answer] = location.hash.slice(1).split("/");
choose(Number(question), answer);
