// The browser's half of a lab: its controls, and the pictures round their current setting.
//
// A setting is a list with the index of each control's stop. Pictures come from a source,
//     source(setting, { scale, ahead }) -> a promise of a Blob, a URL, or null for "ask later",
// which is the kernel in a notebook, and a folder of files in the book.

const REACH = 6; // stops fetched each way on the control that moved last
const REST_MS = 300; // when the hand has rested this long, the farther stops are fetched too,
const FAR_MS = 4000; // for this long at most, since a lab's pictures may be slow to draw
const KEPT = 120; // pictures held while the lab is on screen
const KEPT_OFF_SCREEN = 16;
const STAGGER_MS = 90; // after this long without an answer, a second request may go
const FRAME_MS = 30; // after a move, the screen is redrawn before anything is fetched ahead
const RETRY_MS = 400;
const PATIENCE_MS = 4000;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A picture that is ready to show: {image}, or {failure}, or null if the source put us off. */
async function load(request, ahead) {
  try {
    const found = await request();
    if (found === null) return null;
    const image = element("img", {
      src: found instanceof Blob ? URL.createObjectURL(found) : found,
    });
    await new Promise((resolve, reject) => {
      image.onload = resolve;
      image.onerror = () => reject(new Error("The picture for this setting could not be loaded."));
    });
    if (ahead) image.decode().catch(() => {}); // only a head start: showing it would decode it too
    return { image };
  } catch (error) {
    return { failure: error.message };
  }
}

/** Fetches pictures, two at a time at most, and holds the most recently wanted. */
class Pictures {
  held = new Map();
  asked = new Map();
  wishes = [];
  notBefore = 0;

  constructor(source, arrived) {
    Object.assign(this, { source, arrived });
  }

  get(setting, scale) {
    return this.held.get(`${setting}@${scale}`);
  }

  /** Fetch these settings in order. If `urgent`, the reader is waiting for the first. */
  wish(settings, scale, urgent) {
    this.wishes = settings.map((setting, place) => {
      return { setting, scale, key: `${setting}@${scale}`, ahead: place > 0 || !urgent };
    });
    for (const { key } of [...this.wishes].reverse()) {
      const picture = this.held.get(key);
      if (this.held.delete(key)) this.held.set(key, picture); // a Map keeps the newest last
    }
    this.fetch();
  }

  /** Let go of the oldest pictures, until no more than `room` are held. */
  trim(room) {
    for (const [key, { image }] of this.held) {
      if (this.held.size <= room) break;
      if (image) URL.revokeObjectURL(image.src);
      this.held.delete(key);
    }
  }

  /** Each move gives another chance to whatever failed, or was lost by a broken connection. */
  moved() {
    this.notBefore = Math.max(this.notBefore, performance.now() + FRAME_MS);
    for (const [key, { image }] of this.held) if (!image) this.held.delete(key);
    for (const [key, { since }] of this.asked) {
      if (performance.now() - since > PATIENCE_MS) this.asked.delete(key);
    }
  }

  fetch() {
    clearTimeout(this.timer);
    const next = this.wishes.find(({ key }) => !this.held.has(key) && !this.asked.has(key));
    if (!next) return;
    const { ahead } = next;
    // The picture that is wanted now does not wait for those that may be wanted later.
    const rivals = [...this.asked.values()].filter((request) => ahead || !request.ahead);
    if (rivals.length >= 2) return;
    const due = Math.max(ahead ? this.notBefore : 0, ...rivals.map((r) => r.since + STAGGER_MS));
    if (due > performance.now()) {
      this.timer = setTimeout(() => this.fetch(), due - performance.now());
      return;
    }
    this.asked.set(next.key, { ahead, since: performance.now() });
    load(() => this.source(next.setting, { scale: next.scale, ahead }), ahead).then((picture) => {
      this.asked.delete(next.key);
      if (picture) this.held.set(next.key, picture);
      else this.notBefore = performance.now() + RETRY_MS;
      this.arrived(next.setting, ahead ? null : picture);
    });
    this.fetch();
  }
}

/** The setting, and then those one move away, in the order in which a hand may reach them. */
function surroundings(controls, setting, last, direction, far) {
  const found = [{ near: setting, rank: 0 }];
  controls.forEach(({ stops }, which) => {
    for (let by = -KEPT; by <= KEPT; by++) {
      const [stop, steps] = [setting[which] + by, Math.abs(by)];
      if (!by || stop < 0 || stop >= stops.length) continue;
      // The control that moved last comes first, and on it the way that the hand was going.
      const turn = which === last ? steps : steps === 1 ? 2.5 : KEPT + steps;
      const rank = turn + (by * direction < 0 ? 0.1 : 0);
      if (far || turn <= REACH) found.push({ near: setting.with(which, stop), rank });
    }
  });
  found.sort((a, b) => a.rank - b.rank);
  return found.slice(0, KEPT).map(({ near }) => near);
}

/** One control's elements, and `show(stop)`. It calls `move(stop)`, and a slider also `play()`. */
function makeControl({ kind, label, stops }, move, play) {
  const name = element("span", { textContent: label });
  const row = (...parts) => element("div", { className: `slt-control slt-${kind}` }, ...parts);
  if (kind === "checkbox") {
    const input = element("input", { type: "checkbox", onchange: () => move(+input.checked) });
    return {
      row: row(element("label", {}, input, name)),
      show: (stop) => (input.checked = !!stop),
    };
  }
  if (kind === "choice") {
    const options = stops.map((text) => element("option", { textContent: text }));
    const menu = element("select", { onchange: () => move(menu.selectedIndex) }, ...options);
    menu.setAttribute("aria-label", label);
    return {
      row: row(element("label", {}, name, menu)),
      show: (stop) => (menu.selectedIndex = stop),
    };
  }
  const end = stops.length - 1;
  const input = element("input", {
    type: "range",
    min: 0,
    max: end,
    oninput: () => move(+input.value),
  });
  input.setAttribute("aria-label", label);
  input.onkeydown = (event) => {
    // JupyterLab would take these keys from the browser's own slider.
    const by = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, End: end, Home: -end }[
      event.key
    ];
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(Math.min(end, Math.max(0, +input.value + by)));
  };
  const readout = element("span", { className: "slt-readout" });
  readout.style.minWidth = `${Math.max(...stops.map((text) => text.length))}ch`;
  const button = element("button", { type: "button", title: "Play", onclick: play });
  button.setAttribute("aria-label", `Play ${label}`);
  const show = (stop, playing) => {
    input.value = stop;
    input.setAttribute("aria-valuetext", (readout.textContent = stops[stop]));
    button.setAttribute("aria-pressed", playing);
  };
  return { row: row(element("label", {}, name, input, readout), button), show };
}

/** Keep a control's keys from the page's shortcuts, except those that run a cell or turn a slide. */
function keepKeys(event) {
  const turnsSlide =
    /^(Escape|Page)/.test(event.key) || (event.key === " " && event.target.type === "range");
  const runsCell = event.key === "Enter" && event.shiftKey;
  if (!(turnsSlide || runsCell || event.altKey || event.ctrlKey || event.metaKey))
    event.stopPropagation();
}

/**
 * Build a lab inside `parent`. `lab` is what Python's Lab.describe() returns. Of the options,
 * `still` is a Blob or URL of the picture at lab.start, `scales` lists the sizes that the source
 * has, `silence` is said when it does not answer, and `moved(setting)` hears of each move. A
 * `thrifty` lab fetches no far stops until the reader has moved it.
 */
export function mount(parent, lab, source, options = {}) {
  const { still, scales = [1], silence = "The picture has not arrived." } = options;
  const { moved, thrifty = false } = options;
  let setting = lab.start;
  let last = Math.max(
    0,
    lab.controls.findIndex(({ kind }) => kind === "slider"),
  );
  let [direction, scale, onScreen, playing, closed] = [1, scales[0], false, null, false];
  let shown = null; // the setting whose picture is in the frame
  let farUntil = 0;
  let silent, beat, rest; // timers

  const controls = lab.controls.map((control, which) =>
    makeControl(
      control,
      (stop) => (pause(), move(which, stop)),
      () => play(which),
    ),
  );
  const panel = element(
    "div",
    { className: "slt-controls", onkeydown: keepKeys },
    ...controls.map((c) => c.row),
  );
  const note = element("p", { className: "slt-note" });
  const frame = element("div", { className: "slt-frame" }, element("span"), note);
  Object.assign(frame.style, {
    maxWidth: `${lab.width}px`,
    aspectRatio: `${lab.width} / ${lab.height}`,
  });
  const root = element(
    "div",
    { className: "slt-lab tex2jax_ignore mathjax_ignore", role: "group" },
    panel,
    frame,
  );
  root.setAttribute("aria-label", lab.alt);
  parent.append(root);

  const pictures = new Pictures(source, (arrived, picture) => {
    // In a drag, a picture that is a moment late is better than an older one.
    if (picture?.image && shown !== `${setting}`) hang(picture.image, arrived);
    update();
  });

  function hang(image, of) {
    if (frame.firstChild !== image)
      frame.firstChild.replaceWith(Object.assign(image, { alt: lab.alt }));
    root.dataset.shown = shown = `${of}`;
  }

  function say(state, text) {
    root.dataset.state = state;
    note.role = state === "failed" ? "alert" : state === "silent" ? "status" : null;
    if (note.textContent !== text) note.textContent = text;
  }

  function update() {
    if (closed) return pictures.trim(0);
    const { image, failure } = pictures.get(setting, scale) ?? {};
    if (image) hang(image, setting);
    const late = shown !== `${setting}`;
    if (!late || failure !== undefined) {
      clearTimeout(silent);
      say(late ? "failed" : "ready", late ? failure : "");
    } else if (!["waiting", "silent"].includes(root.dataset.state)) {
      say("waiting", "Waiting for the picture…");
      silent = setTimeout(() => say("silent", silence), PATIENCE_MS);
    }
    const near = surroundings(lab.controls, setting, last, direction, performance.now() < farUntil);
    pictures.wish(onScreen ? near : late ? [setting] : [], scale, late);
    pictures.trim(onScreen ? KEPT : KEPT_OFF_SCREEN);
  }

  function reachFarAfterRest() {
    farUntil = 0;
    clearTimeout(rest);
    rest = setTimeout(() => {
      farUntil = performance.now() + FAR_MS;
      update();
    }, REST_MS);
  }

  function showControls() {
    controls.forEach((control, which) => control.show(setting[which], playing === which));
    root.dataset.setting = setting;
  }

  function set(next) {
    setting = next;
    clearTimeout(silent);
    delete root.dataset.state;
    pictures.moved();
    reachFarAfterRest();
    showControls();
    update();
  }

  function move(which, stop) {
    [last, direction] = [which, stop < setting[which] ? -1 : 1];
    set(setting.with(which, stop));
    moved?.(setting);
  }

  function pause() {
    clearInterval(beat);
    playing = null;
    showControls();
  }

  /** Run a slider to its end in about eight seconds, or more slowly if the pictures lag. */
  function play(which) {
    const wasPlaying = playing === which;
    pause();
    if (wasPlaying) return;
    const end = lab.controls[which].stops.length - 1;
    playing = which;
    move(which, setting[which] === end ? 0 : setting[which]);
    const advance = () => {
      if (setting[which] === end || root.dataset.state === "failed") pause();
      else if (root.dataset.state === "ready") move(which, setting[which] + 1);
    };
    beat = setInterval(advance, Math.min(700, Math.max(50, 8000 / end)));
  }

  function measure() {
    const needed = (frame.getBoundingClientRect().width * devicePixelRatio) / lab.width;
    if (needed) scale = scales.find((offered) => offered >= needed - 0.02) ?? scales.at(-1);
    update();
  }

  const sizes = new ResizeObserver(measure);
  const sight = new IntersectionObserver((changes) => {
    onScreen = changes.at(-1).isIntersecting;
    if (!onScreen) pause();
    else if (!thrifty) reachFarAfterRest();
    measure();
  });
  showControls();
  load(() => still ?? null).then((picture) => {
    if (closed) return;
    if (picture?.image && shown === null) hang(picture.image, lab.start);
    sizes.observe(frame);
    sight.observe(root);
  });

  function close() {
    closed = true;
    sizes.disconnect();
    sight.disconnect();
    pause();
    pictures.wish([]);
    pictures.trim(0);
    root.remove();
  }
  return { set, close };
}

/** A lab in a notebook, as anywidget calls it. The kernel is the source: see lab_widget.py. */
function render({ model, el }) {
  const unanswered = new Map();
  model.on("msg:custom", ({ id, failure }, [bytes] = []) => {
    const request = unanswered.get(id);
    if (!unanswered.delete(id)) return; // another view of this lab asked
    if (failure) request.reject(new Error(failure));
    else request.resolve(bytes ? new Blob([bytes], { type: "image/webp" }) : null);
  });
  const gone = "If it was restarted, run the notebook's cells again.";
  const source = (setting, { scale, ahead }) =>
    new Promise((resolve, reject) => {
      const id = Math.random().toString(36);
      try {
        model.send({ id, setting, scale, ahead });
        unanswered.set(id, { resolve, reject });
      } catch {
        reject(new Error(`The kernel is gone. ${gone}`));
      }
    });

  // Python's controls hear of a move once the hand has come to rest.
  let resting;
  let told = model.get("setting");
  const tell = (setting) => {
    model.set("setting", (told = setting));
    model.save_changes();
  };
  const lab = mount(el, model.get("lab"), source, {
    still: new Blob([model.get("still")], { type: "image/png" }),
    scales: [1, 1.5, 2],
    silence: `The kernel is busy or gone. ${gone}`,
    moved: (setting) => {
      clearTimeout(resting);
      resting = setTimeout(tell, 500, setting);
    },
  });
  if (`${told}` !== `${model.get("lab").start}`) lab.set(told);
  model.on("change:setting", () => {
    if (`${told}` !== `${model.get("setting")}`) lab.set((told = model.get("setting")));
  });
  return lab.close;
}

export default { render };
