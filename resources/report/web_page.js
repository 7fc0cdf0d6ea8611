// Shows the frame that belongs to the controls' positions. Every picture and number was made ahead.
"use strict";
const PLAY_MS = 8000, LONGEST_FRAME_MS = 700;
const byId = (id) => document.getElementById(id);
const frames = JSON.parse(byId("frames").textContent);
const files = JSON.parse(byId("files").textContent);
const sections = [...document.querySelectorAll("section")];
let current = 0, playing = null, latest = 0;

const all = (selector) => [...sections[current].querySelectorAll(selector)];
const inputs = () => all("[type=range], select, [type=radio]:checked");

function load(file) {
  return new Promise((resolve) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.src = `data:image/webp;base64,${files[file]}`;
  });
}

// A frame's picture holds only what differs from its base, so it is drawn on top of that.
function layers(frame, index) {
  if (frame?.pictures[index] === undefined) return [];
  return [...layers(frames[current][frame.base], index), load(frame.pictures[index])];
}

async function show() {
  const request = ++latest, places = inputs().map((input) => input.value).join();
  const frame = frames[current].find((each) => each.places === places);
  const pictures = await Promise.all(all("canvas").map((_, index) => Promise.all(layers(frame, index))));
  if (request !== latest) return;
  all("canvas").forEach((canvas, index) => {
    const top = pictures[index].at(-1);
    canvas.hidden = !top;
    if (top) [canvas.width, canvas.height] = [top.width, top.height];
    for (const image of pictures[index]) canvas.getContext("2d").drawImage(image, 0, 0);
  });
  inputs().forEach((input, index) => {
    if (input.type !== "range") return;
    input.setAttribute("aria-valuetext", frame.labels[index]);
    input.previousElementSibling.textContent = frame.labels[index];
  });
  for (const each of all("[data-text]")) each.textContent = frame.texts[each.dataset.text] ?? "";
}

function pause() {
  clearInterval(playing);
  playing = null;
  for (const button of all(".play")) button.textContent = "Play";
  all(".scores p")[0].setAttribute("aria-live", "polite");
}

// Moves the slider beside a button on by one, or from its end to its start. Says if it can go on.
function advance(button) {
  const slider = button.parentElement.querySelector("input");
  slider.value = slider.value === slider.max ? 0 : slider.valueAsNumber + 1;
  show();
  return slider.value !== slider.max;
}

function play(button) {
  if (!advance(button)) return;
  button.textContent = "Pause";
  all(".scores p")[0].setAttribute("aria-live", "off");
  const wait = Math.min(PLAY_MS / button.parentElement.querySelector("input").max, LONGEST_FRAME_MS);
  playing = setInterval(() => advance(button) || pause(), wait);
}

function go(step) {
  if (!sections[step]) return;
  pause();
  current = step;
  sections.forEach((section, index) => (section.hidden = index !== step));
  if (sections.length > 1) {
    byId("position").textContent = `Step ${step + 1} of ${sections.length}`;
    byId("back").setAttribute("aria-disabled", step === 0);
    byId("next").setAttribute("aria-disabled", step === sections.length - 1);
  }
  show();
}

document.addEventListener("input", () => {
  pause();
  show();
});
document.addEventListener("click", ({ target }) => {
  if (target.matches(".play")) playing ? pause() : play(target);
  if (target.matches(".step")) {
    pause();
    advance(target);
  }
  if (target.matches("#back, #next")) go(current + (target.id === "next" ? 1 : -1));
});
document.addEventListener("keydown", (event) => {
  const by = { PageDown: 1, PageUp: -1 }[event.key];
  if (!by || !sections[current + by]) return;
  event.preventDefault();
  go(current + by);
  byId(by > 0 ? "next" : "back").focus();
});
go(0);
