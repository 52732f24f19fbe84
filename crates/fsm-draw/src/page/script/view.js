// Plays the frames that the Rust code wrote. Their text reaches the page only through textContent.
"use strict";

function append(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A window on a picture, which scrolls and zooms. It never scrolls the page.
class View {
  // The picture shrinks to fit as far as the scale `least`, where its text is still legible.
  constructor(panel, least, most) {
    this.box = panel.querySelector(".scroll");
    this.buttons = panel.querySelector(".zoom");
    this.sheets = [...this.box.querySelectorAll(":scope > svg")].map((svg) => {
      const [width, height] = ["width", "height"].map((side) => parseFloat(svg.getAttribute(side)));
      return { svg, width, height };
    });
    this.width = Math.max(1, ...this.sheets.map((sheet) => sheet.width));
    for (const { svg, width, height } of this.sheets) {
      svg.style.width = `${(100 * width) / this.width}%`;
      svg.style.minWidth = `${least * width}px`;
      const tallest = this.sheets.length === 1 ? `, (var(--tallest) - 2px) * ${width / height}` : "";
      svg.style.maxWidth = `min(${most * width}px${tallest})`;
    }
    [..."-+0"].forEach((key, index) => (this.buttons.children[index].onclick = () => this.zoom(key)));
    this.box.onpointerdown = () => (this.dragged = 0);
    this.box.onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
      if (pointerType !== "mouse" || buttons !== 1 || !this.box.matches(".cut")) return;
      this.dragged += Math.hypot(movementX, movementY);
      if (this.wasDragged()) this.box.scrollBy(-movementX, -movementY);
    };
  }

  wasDragged() {
    return this.dragged > 5;
  }

  // Zooms about the middle, by the key +, - or 0.
  zoom(key) {
    const { box, sheets } = this;
    if (!sheets.length || box.hidden) return;
    this.isZoomed = true;
    const old = sheets[0].svg.getBoundingClientRect().width / sheets[0].width;
    const fit = (box.clientWidth - 2) / this.width;
    const scale = Math.min(4, key === "0" ? fit : Math.max(Math.min(fit, 0.25), old * (key === "-" ? 0.8 : 1.25)));
    const middle = [(box.scrollLeft + box.clientWidth / 2) / box.scrollWidth, (box.scrollTop + box.clientHeight / 2) / box.scrollHeight];
    for (const { svg, width } of sheets) svg.style.minWidth = svg.style.maxWidth = `${scale * width}px`;
    box.scrollTo(middle[0] * box.scrollWidth - box.clientWidth / 2, middle[1] * box.scrollHeight - box.clientHeight / 2);
    this.reveal([]);
  }

  // Scrolls to the first of the elements, and to as many of the others as fit with it.
  reveal(elements) {
    const { box } = this;
    box.classList.toggle("cut", box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight);
    const { left, top } = box.getBoundingClientRect();
    // The box may run on below the window.
    const height = Math.min(box.clientHeight, Math.max(innerHeight - top, 200));
    let shown = null;
    for (const element of elements) {
      const next = element.getBoundingClientRect();
      const { left, top, right, bottom } = shown ?? next;
      const both = { left: Math.min(left, next.left), top: Math.min(top, next.top), right: Math.max(right, next.right), bottom: Math.max(bottom, next.bottom) };
      if (!shown || (both.right - both.left <= box.clientWidth && both.bottom - both.top <= height)) shown = both;
    }
    if (!shown) return;
    const shift = (from, to, room) => (from < 0 || to > room ? (from + to - room) / 2 : 0);
    box.scrollBy(shift(shown.left - left, shown.right - left, box.clientWidth), shift(shown.top - top, shown.bottom - top, height));
  }
}

