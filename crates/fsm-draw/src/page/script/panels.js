// Each panel has `show`, which draws its player's frame whatever it showed before.
const SVG = "http://www.w3.org/2000/svg";
const LEGIBLE = 0.84;

// Panels share a row in proportion to their pictures, and wrap before those get too small to read.
function share(panel, width, least) {
  panel.style.flex = `${width} 1 ${least * width + 30}px`;
}

function scrollList(list, item) {
  const top = item.offsetTop - list.scrollTop;
  if (top < 0 || top + item.offsetHeight > list.clientHeight) list.scrollBy(0, top - list.clientHeight / 2);
}

// A diagram that is too wide for a phone is shown there as a list, until the reader asks for the picture.
class Diagram {
  constructor(player, panel, index, isAlone) {
    Object.assign(this, { player, panel, suffix: index || "", view: new View(panel, LEGIBLE, 1.2) });
    this.list = panel.querySelector(".list");
    this.switch = this.view.buttons.parentElement.appendChild(document.createElement("button"));
    this.switch.onclick = () => {
      this.isListed = this.list.hidden;
      this.show();
    };
    share(panel, Math.max(this.view.width, isAlone ? 400 : 240), LEGIBLE);
  }

  show() {
    const { box, buttons, width } = this.view;
    const marks = new Set(["state", "fired"].flatMap((track) => this.player.value(track + this.suffix)?.split(" ")));
    for (const part of this.panel.querySelectorAll("[data-mark]")) {
      part.classList.toggle("lit", part.dataset.mark.split(" ").some((mark) => marks.has(mark)));
    }
    box.hidden = this.isListed ?? (innerWidth <= 620 && 0.9 * width > this.panel.clientWidth - 16);
    this.list.hidden = !box.hidden;
    write(this.switch, box.hidden ? "Picture" : "List");
    if (box.hidden) {
      buttons.hidden = true;
      // The state's name comes into view first, and leaves it only if the row that fired is far away.
      const lit = [[...this.list.querySelectorAll(".lit > strong")].pop(), this.list.querySelector("div.lit")];
      return lit.forEach((item) => item && scrollList(this.list, item));
    }
    // If the lit states do not all fit, those nearest to the rows that fired win.
    const rows = [...box.querySelectorAll("text.lit")];
    const row = rows[0]?.getBoundingClientRect();
    const distance = (state) => {
      const { x, y } = state.getBoundingClientRect();
      return row ? Math.hypot(x - row.x, y - row.y) : 0;
    };
    this.view.reveal([...[...box.querySelectorAll(".box.lit")].sort((a, b) => distance(a) - distance(b)), ...rows]);
    buttons.hidden = !this.view.isZoomed && !box.matches(".cut");
  }
}

class Figure {
  constructor(player, index) {
    const panel = append(player.find(".panels"), "div", "panel figure");
    player.find(".panels").insertBefore(panel, player.find(".diagram, .listing"));
    const heading = append(panel, "h2");
    const svg = panel.appendChild(document.createElementNS(SVG, "svg"));
    svg.setAttribute("role", "img");
    Object.assign(this, { player, index, panel, heading, svg, shapes: [] });
    if (!player.data.tracks[`x${index}`]) return;
    svg.classList.add("timed");
    svg.onclick = (event) => this.seek(event);
    svg.onpointermove = (event) => event.pointerType === "mouse" && event.buttons === 1 && this.seek(event);
  }

  // A click within a few pixels of a frame means that frame, and any other the time under it.
  seek({ clientX, clientY }) {
    const { x } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    let [before, near, gap] = [0, null, 4];
    for (let frame = 0; frame <= this.player.last; frame++) {
      const at = this.player.value(`x${this.index}`, frame) ?? Infinity;
      if (at <= x) before = frame;
      if (Math.abs(at - x) <= gap) [near, gap] = [frame, Math.abs(at - x)];
    }
    this.player.seek(near ?? before);
  }

  show() {
    const { player, index, panel, svg, shapes } = this;
    const head = player.value(`f${index}`);
    panel.hidden = !head;
    if (!head) return;
    const [title, width, height, count] = head;
    write(this.heading, title);
    share(panel, width, 0.8);
    svg.style.maxWidth = `${1.35 * width}px`;
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.setAttribute("aria-label", player.value(`d${index}`) || title);
    for (const shape of shapes.splice(count)) shape.node.remove();
    for (let place = 0; place < count; place++) {
      const [element, spot, paint] = ["e", "t", "p"].map((aspect) => player.value(`${aspect}${index}.${place}`));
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
}

// The steps around the current one, for a scene with no pictures of its own.
class Steps {
  constructor(player) {
    this.player = player;
    player.section.classList.add("plain");
    const panel = append(player.find(".panels"), "div", "panel steps");
    write(append(panel, "h2"), "Steps");
    const list = append(panel, "ol");
    this.buttons = Array.from({ length: Math.min(11, player.data.frames) }, () => append(append(list, "li"), "button"));
    for (const button of this.buttons) button.onclick = () => player.seek(Number(button.value));
  }

  show() {
    const { player, buttons } = this;
    const first = Math.max(0, Math.min(player.frame - (buttons.length >> 1), player.data.frames - buttons.length));
    buttons.forEach((button, row) => {
      const frame = (button.value = first + row);
      write(button, `${player.repeats(frame) ? "↻ " : ""}${player.value("label", frame)}: ${player.value("caption", frame)}`);
      button.style.color = player.colour(frame);
      button.setAttribute("aria-current", frame === player.frame);
    });
  }
}

class Listing {
  constructor(player, list) {
    Object.assign(this, { player, list });
    list.style.paddingLeft = `${String(list.children.length).length + 2}ch`;
    list.onclick = ({ target }) => {
      const line = [...list.children].indexOf(target) + 1;
      if (!line) return;
      // A line with no frame of its own goes to the next that has one.
      const lines = Array.from({ length: player.last + 1 }, (_, frame) => player.value("line", frame));
      player.seek([lines.indexOf(line), lines.findIndex((other) => other > line), player.last].find((frame) => frame >= 0));
    };
  }

  show() {
    const { player, list } = this;
    this.lit?.removeAttribute("aria-current");
    const lit = (this.lit = list.children[player.value("line") - 1]);
    if (!lit) return;
    lit.setAttribute("aria-current", true);
    lit.style.setProperty("--tone", player.colour(player.frame));
    scrollList(list, lit);
  }
}

