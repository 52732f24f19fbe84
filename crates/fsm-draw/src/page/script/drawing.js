// A picture that is drawn once. The frames restyle its elements, and explain the part that is picked.
class Drawing {
  // Its notes are smaller than any text of a diagram, so it may shrink less.
  static LEGIBLE = 0.92;

  constructor(player, panel, index) {
    Object.assign(this, { player, index, view: new View(panel, Drawing.LEGIBLE, 1.3), marked: [] });
    this.list = panel.querySelector("select");
    this.remark = panel.querySelector(".remark");
    const options = [...this.list.options].slice(1);
    this.numbers = new Map(options.map((option) => [option.textContent, option.value]));
    [this.keys, this.parts] = ["key", "part"].map((name) => {
      const groups = new Map();
      for (const element of panel.querySelectorAll(`[data-${name}]`)) {
        const number = element.getAttribute(`data-${name}`);
        if (!groups.get(number)?.push(element)) groups.set(number, [element]);
      }
      return groups;
    });
    const styled = [...this.keys].map(([key, elements]) => ({ track: `c${index}.${key}`, elements, classes: null }));
    this.styled = styled.filter(({ track }) => player.data.tracks[track]);
    this.picked = this.opensWith = this.list.value;
    this.isSought = true;
    this.list.onchange = () => this.pick(this.list.value, true);
    this.remark.onclick = ({ target }) => {
      if (!target.value) return;
      this.pick(target.value, true);
      // The link is gone with its remark, and the focus must not go with it.
      this.list.focus({ preventScroll: true });
    };
    this.view.box.onclick = ({ target }) => {
      if (this.view.wasDragged()) return;
      const { go, part = "" } = target.closest("[data-go], [data-part]")?.dataset ?? {};
      if (go) this.view.reveal(this.elements([go]));
      else this.pick(part, false);
    };
  }

  elements(keys) {
    return keys.flatMap((key) => this.keys.get(String(key)) ?? []);
  }

  pick(part, isSought) {
    this.picked = this.list.value = part;
    this.explain();
    if (isSought) this.seekPicked();
    remember();
  }

  seekPicked() {
    const places = this.parts.get(this.picked) ?? [];
    const home = places.find((place) => place.matches(".home")) ?? places[0];
    this.view.reveal([home ?? [], this.elements(this.said?.[1] ?? [])].flat());
  }

  show() {
    const names = (classes) => classes?.match(/\S+/g) ?? [];
    for (const style of this.styled) {
      const classes = this.player.value(style.track);
      if (classes === style.classes) continue;
      for (const { classList } of style.elements) {
        classList.remove(...names(style.classes));
        classList.add(...names(classes));
      }
      style.classes = classes;
    }
    this.explain();
    if (!this.picked) this.view.reveal(this.elements(this.player.value(`focus${this.index}`) ?? []));
    else if (this.isSought) this.seekPicked();
    this.isSought = false;
  }

  explain() {
    const said = this.player.value(`r${this.index}.${this.picked}`);
    if (said === this.said && this.picked === this.explained) return;
    [this.said, this.explained] = [said, this.picked];
    const [text, keys] = said ?? [this.picked ? "" : "Click a part, or pick it here, to see why it is as it is in this frame.", []];
    for (const element of this.marked) element.classList.remove("picked", "cited");
    const [picked, cited] = [this.parts.get(this.picked) ?? [], this.elements(keys)];
    for (const element of picked) element.classList.add("picked");
    for (const element of cited) element.classList.add("cited");
    this.marked = [...picked, ...cited];
    this.remark.replaceChildren();
    for (const word of text.split(/([\s(),;]+)/)) {
      // A name may end a sentence, or have a contact's number after it.
      const name = [word, word.replace(/[.:]$/, ""), word.replace(/\/\w+[.:]?$/, "")].find((name) => this.numbers.has(name));
      const part = this.picked && this.numbers.get(name);
      if (part && part !== this.picked) {
        Object.assign(append(this.remark, "button"), { value: part, textContent: name });
        this.remark.append(word.slice(name.length));
      } else this.remark.append(word);
    }
  }
}

