// Plays the frames that the Rust code wrote. Their text reaches the page only through textContent.
"use strict";
const SVG = "http://www.w3.org/2000/svg";
const STEPS_LISTED = 11;

function append(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Panels share a row in proportion to their pictures, and wrap before those get too small to read.
function share(panel, width, least) {
  panel.style.flex = `${width} 1 ${least * width + 30}px`;
}

class Player {
  constructor(section) {
    this.section = section;
    this.data = JSON.parse(this.find("script").textContent);
    this.last = Math.max(0, this.data.frames - 1);
    this.frame = 0;
    this.timer = null;
    this.figures = [];
    this.slider = Object.assign(this.find("input"), { max: this.last });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.find(".count").style.minWidth = `${2 * String(this.last).length + 2}ch`;
    this.find(".first").onclick = () => this.seek(0);
    this.find(".back").onclick = () => this.seek(this.frame - 1);
    this.find(".play").onclick = () => this.toggle();
    this.find(".next").onclick = () => this.seek(this.following());
    this.find(".last").onclick = () => this.seek(this.last);
    this.diagrams = [...section.querySelectorAll(".diagram")];
    for (const panel of this.diagrams) {
      const diagram = panel.querySelector("svg");
      const [width, height] = ["width", "height"].map((side) => Number(diagram.getAttribute(side)));
      share(panel, Math.max(width, this.diagrams.length > 1 ? 240 : 400), 0.7);
      // A diagram shrinks to fit its panel while it stays legible, and then scrolls.
      diagram.style.minWidth = `${0.7 * width}px`;
      diagram.style.maxWidth = `min(${1.2 * width}px, (var(--tallest) - 2px) * ${width / height})`;
    }
    if (!this.data.tracks.f0) this.addSteps();
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  // A track is pairs of a frame and the number of its value from that frame on.
  value(track, frame = this.frame) {
    const changes = this.data.tracks[track] ?? [];
    let [low, high] = [0, changes.length / 2];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (changes[2 * middle] <= frame) low = middle + 1;
      else high = middle;
    }
    return low ? this.data.values[changes[2 * low - 1]] : null;
  }

  // The frame after this one, which at the end of a run is this one.
  following() {
    return this.frame < this.last ? this.frame + 1 : this.data.loop ?? this.last;
  }

  hasEnded() {
    return this.frame === this.last && this.data.loop === null;
  }

  seek(frame) {
    this.pause();
    this.show(Math.max(0, Math.min(frame, this.last)), 250);
  }

  toggle() {
    if (this.timer !== null) return this.pause();
    this.showPlaying(true);
    this.play(this.hasEnded() ? 0 : this.following());
  }

  play(frame) {
    const hold = Math.min(this.value("hold", frame) / this.find("select").value, 2 ** 30);
    this.show(frame, Math.min(0.8 * hold, 450));
    if (this.hasEnded()) this.pause();
    else this.timer = setTimeout(() => this.play(this.following()), hold);
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.showPlaying(false);
  }

  showPlaying(playing) {
    this.find(".play").classList.toggle("playing", playing);
    write(this.find(".play span"), playing ? "Pause" : "Play");
    // A screen reader could not keep up with a scene that plays.
    this.find(".story").setAttribute("aria-live", playing ? "off" : "polite");
  }

  show(frame, glide) {
    this.frame = this.slider.value = frame;
    this.section.style.setProperty("--glide", `${glide}ms`);
    this.slider.setAttribute("aria-valuetext", this.value("label") ?? "");
    write(this.find(".count"), `${frame} / ${this.last}`);
    write(this.find(".story .label"), this.value("label") ?? "");
    write(this.find(".caption"), this.value("caption") ?? "");
    this.find(".caption").style.color = this.value("colour") ?? "";
    this.find(".loop").hidden = !this.repeats(frame);
    const ends = { first: frame === 0, back: frame === 0, next: this.hasEnded(), last: frame === this.last };
    for (const name in ends) this.find(`.${name}`).setAttribute("aria-disabled", ends[name]);
    this.showValues();
    for (let index = 0; this.data.tracks[`f${index}`]; index++) this.showFigure(index);
    this.showSteps();
    this.light();
    // The words only ever take more room, so that the pictures below them do not jump about.
    const now = this.find(".now");
    now.style.minHeight = `${now.getBoundingClientRect().height}px`;
  }

  repeats(frame) {
    return this.data.loop !== null && frame >= this.data.loop;
  }

  showValues() {
    const list = this.find("dl");
    for (let index = 0; this.data.tracks[`n${index}`]; index++) {
      const item = list.children[index] ?? append(list, "div");
      item.hidden = this.value(`n${index}`) === null;
      write(item.children[0] ?? append(item, "dt"), this.value(`n${index}`) ?? "");
      write(item.children[1] ?? append(item, "dd"), this.value(`v${index}`) ?? "");
    }
  }

  showFigure(index) {
    if (!this.figures[index]) {
      const panel = append(this.find(".panels"), "div", "panel figure");
      this.find(".panels").insertBefore(panel, this.find(".diagram"));
      append(panel, "h2");
      panel.appendChild(document.createElementNS(SVG, "svg")).setAttribute("role", "img");
      this.figures[index] = { panel, shapes: [] };
    }
    const { panel, shapes } = this.figures[index];
    const head = this.value(`f${index}`);
    panel.hidden = !head;
    if (!head) return;
    const [title, width, height, count] = head;
    const [heading, svg] = panel.children;
    write(heading, title);
    share(panel, width, 0.8);
    svg.style.maxWidth = `${1.35 * width}px`;
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.setAttribute("aria-label", this.value(`d${index}`) || title);
    for (const shape of shapes.splice(count)) shape.node.remove();
    for (let place = 0; place < count; place++) {
      const [element, spot, paint] = ["e", "t", "p"].map((aspect) => this.value(`${aspect}${index}.${place}`));
      const old = shapes[place] ?? {};
      if (old.element === element && old.spot === spot && old.paint === paint) continue;
      const [tag, attributes, text = ""] = element;
      const node = old.node?.tagName === tag ? old.node : document.createElementNS(SVG, tag);
      for (const name in attributes) node.setAttribute(name, attributes[name]);
      write(node, text);
      node.style.cssText = `${paint};transform:translate(${spot[0]}px,${spot[1]}px) rotate(${spot[2]}deg)`;
      if (!old.node) svg.append(node);
      else if (old.node !== node) old.node.replaceWith(node);
      shapes[place] = { node, element, spot, paint };
    }
  }

  // A scene with no pictures of its own lists the steps around the current one.
  addSteps() {
    this.section.classList.add("plain");
    const panel = append(this.find(".panels"), "div", "panel steps");
    write(append(panel, "h2"), "Steps");
    const list = append(panel, "ol");
    for (let row = 0; row < Math.min(STEPS_LISTED, this.data.frames); row++) {
      const button = append(append(list, "li"), "button");
      button.onclick = () => this.seek(Number(button.value));
    }
  }

  showSteps() {
    const buttons = this.section.querySelectorAll(".steps button");
    const first = Math.max(0, Math.min(this.frame - (STEPS_LISTED >> 1), this.data.frames - buttons.length));
    buttons.forEach((button, row) => {
      const frame = (button.value = first + row);
      write(button, `${this.repeats(frame) ? "↻ " : ""}${this.value("label", frame)}: ${this.value("caption", frame)}`);
      button.setAttribute("aria-current", frame === this.frame);
    });
  }

  light() {
    this.diagrams.forEach((panel, index) => {
      const view = panel.querySelector(".scroll");
      const marks = new Set(["state", "fired"].flatMap((track) => this.value(track + (index || ""))?.split(" ")));
      for (const part of view.querySelectorAll("[data-mark]")) {
        part.classList.toggle("lit", part.dataset.mark.split(" ").some((mark) => marks.has(mark)));
      }
      reveal(view);
    });
  }
}

// Scrolls a diagram, and never the page, to its lit states. If they do not all fit, those nearest to the rows that fired win.
function reveal(view) {
  const frame = view.getBoundingClientRect();
  const places = (selector) => [...view.querySelectorAll(selector)].map((part) => part.getBoundingClientRect());
  const [row] = places("text.lit");
  const distance = (box) => (row ? Math.hypot(box.x - row.x, box.y - row.y) : 0);
  let shown = null;
  for (const box of [...places(".box.lit").sort((a, b) => distance(a) - distance(b)), ...places("text.lit")]) {
    const { left, top, right, bottom } = shown ?? box;
    const both = { left: Math.min(left, box.left), top: Math.min(top, box.top), right: Math.max(right, box.right), bottom: Math.max(bottom, box.bottom) };
    if (!shown || (both.right - both.left <= view.clientWidth && both.bottom - both.top <= view.clientHeight)) shown = both;
  }
  if (shown && (shown.left < frame.left || shown.right > frame.right || shown.top < frame.top || shown.bottom > frame.bottom)) {
    view.scrollBy((shown.left + shown.right - frame.left - frame.right) / 2, (shown.top + shown.bottom - frame.top - frame.bottom) / 2);
  }
}

const players = [...document.querySelectorAll("section")].map((section) => new Player(section));
const tabs = [...document.querySelectorAll("[role=tab]")];
let current = 0;

function select(index) {
  current = index;
  players.forEach((player, other) => {
    player.pause();
    player.section.hidden = other !== index;
  });
  tabs.forEach((tab, other) => {
    tab.setAttribute("aria-selected", other === index);
    tab.tabIndex = other === index ? 0 : -1;
  });
  players[index]?.show(players[index].frame, 0);
}

tabs.forEach((tab, index) => {
  tab.onclick = (event) => {
    select(index);
    // After a click with a pointer, the arrow keys should step the scene and not change it.
    if (event.detail) players[index].find(".play").focus({ preventScroll: true });
  };
});
select(0);

// A phone's height changes whenever its address bar slides, and that reflows nothing.
let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (pageWidth === innerWidth) return;
  pageWidth = innerWidth;
  for (const player of players) player.find(".now").style.minHeight = "";
  players[current]?.light();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const player = players[current];
  if (!player || event.altKey || event.ctrlKey || event.metaKey || target.matches("select")) return;
  const scrolls = target.matches(".scroll, pre, dd") && target.scrollWidth > target.clientWidth;
  const tab = { ArrowLeft: current + tabs.length - 1, ArrowRight: current + 1, Home: 0, End: tabs.length - 1 }[key];
  const frame = { ArrowLeft: player.frame - 1, ArrowRight: player.following(), Home: 0, End: player.last }[key];
  if (/^[1-9]$/.test(key) && tabs[key - 1]) {
    select(key - 1);
    players[current].find(".play").focus({ preventScroll: true });
  } else if (tab !== undefined && target.matches("[role=tab]")) {
    select(tab % tabs.length);
    tabs[current].focus();
  } else if (frame !== undefined && !scrolls) player.seek(frame);
  else if (key === " " && !target.matches("button:not([role=tab])")) player.toggle();
  else return;
  event.preventDefault();
});
