const MOST_BUTTONS = 12;

class Player {
  constructor(section) {
    this.section = section;
    this.data = JSON.parse(this.find(":scope > script").textContent);
    this.last = Math.max(0, this.data.frames - 1);
    this.frame = 0;
    this.timer = null;
    this.slider = Object.assign(this.find("input"), { max: this.last });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.find(".count").style.minWidth = `${2 * String(this.last).length + 2}ch`;
    this.find(".first").onclick = () => this.seek(0);
    this.find(".back").onclick = () => this.seek(this.frame - 1);
    this.find(".play").onclick = () => this.toggle();
    this.find(".next").onclick = () => this.seek(this.following());
    this.find(".last").onclick = () => this.seek(this.last);
    // After a click with a pointer, Space and the arrows should work the player, and not what was clicked.
    section.onclick = (event) => event.detail && event.composedPath().some((node) => node.matches?.("button, .scroll, ol")) && this.focus();
    this.addMarks();
    // The first sentence of a verdict says what fails, and the others why.
    const verdict = this.find(":scope > .verdict");
    const [, gist, rest] = verdict?.textContent.match(/^(.*?(?:\.(?= )|$))(.*)/) ?? [];
    verdict?.replaceChildren(Object.assign(document.createElement("strong"), { textContent: gist }), rest);

    const all = (selector) => [...section.querySelectorAll(selector)];
    this.drawings = all(".panel.drawing").map((panel, index) => new Drawing(this, panel, index));
    this.panels = [];
    for (let index = 0; this.data.tracks[`f${index}`]; index++) this.panels.push(new Figure(this, index));
    if (!this.panels.length && !this.drawings.length) this.panels.push(new Steps(this));
    this.panels.push(
      ...this.drawings,
      ...all(".panel.diagram").map((panel, index, { length }) => new Diagram(this, panel, index, length === 1)),
      ...all(".listing ol").map((list) => new Listing(this, list)),
    );
  }

  find(selector) {
    return this.section.querySelector(selector);
  }

  focus() {
    this.find(".play").focus({ preventScroll: true });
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

  colour(frame) {
    return this.value("colour", frame) || (this.tones.get(frame) ?? "");
  }

  addMarks() {
    const { loop } = this.data;
    const marks = this.data.marks.filter(([frame]) => frame < this.data.frames).sort(([a], [b]) => a - b);
    this.tones = new Map(marks.map(([frame, tone]) => [frame, tone]));
    const onSlider = (className, frame, tone) => {
      const sign = this.find(".track").insertBefore(document.createElement("i"), this.slider);
      Object.assign(sign, { className }).style.cssText = `--at:${frame / (this.last || 1)};--tone:${tone}`;
    };
    const button = (className, frame, tone, textContent) => {
      const onclick = () => this.seek(frame);
      Object.assign(append(this.find(".marks"), "button", className), { value: frame, textContent, onclick }).style.setProperty("--tone", tone);
    };
    for (const [frame, tone] of this.tones) onSlider("tick", frame, tone);
    for (const [frame, tone, text] of marks.slice(0, MOST_BUTTONS)) button("", frame, tone, `${this.value("label", frame)}: ${text}`);
    if (loop === null) return;
    const [from, to] = [loop, this.last].map((frame) => this.value("label", frame));
    onSlider("band", loop, "var(--blue)");
    button("cycle", loop, "var(--blue)", loop === this.last ? `${from} repeats for ever` : `${from} to ${to} repeat for ever`);
  }

  // The frame after this one, which at the end of a run is this one.
  following() {
    return this.frame < this.last ? this.frame + 1 : this.data.loop ?? this.last;
  }

  hasEnded() {
    return this.frame === this.last && this.data.loop === null;
  }

  repeats(frame) {
    return this.data.loop !== null && frame >= this.data.loop;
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
    const hold = Math.min(this.value("hold", frame) / this.find(".controls select").value, 2 ** 30);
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
    for (const words of this.section.querySelectorAll(".now, .remark")) words.setAttribute("aria-live", playing ? "off" : "polite");
  }

  show(frame, glide) {
    const { loop } = this.data;
    this.frame = this.slider.value = frame;
    this.slider.setAttribute("aria-valuetext", this.value("label") ?? "");
    write(this.find(".count"), `${frame} / ${this.last}`);
    write(this.find(".story .label"), this.value("label") ?? "");
    write(this.find(".caption"), this.value("caption") ?? "");
    this.find(".caption").style.color = this.colour(frame);
    this.find(".loop").hidden = !this.repeats(frame);
    write(this.find(".loop"), this.repeats(frame) ? `↻ ${frame - loop + 1} of ${this.last - loop + 1} in the loop` : "");
    this.find(".now .outcome")?.toggleAttribute("hidden", frame < (loop ?? this.last));
    const ends = { first: frame === 0, back: frame === 0, next: this.hasEnded(), last: frame === this.last };
    for (const name in ends) this.find(`.${name}`).setAttribute("aria-disabled", ends[name]);
    for (const button of this.find(".marks").children) button.setAttribute("aria-current", Number(button.value) === frame);
    this.showValues();
    for (const panel of this.panels) {
      // Set on the whole scene, it would restyle every element of a drawing.
      panel.svg?.style.setProperty("--glide", `${glide}ms`);
      panel.show();
    }
    // The words only ever take more room, so that the pictures below them do not jump about.
    for (const words of this.words()) words.style.minHeight = `${words.getBoundingClientRect().height}px`;
    remember();
  }

  words() {
    return [this.find(".story"), this.find("dl")];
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
}

