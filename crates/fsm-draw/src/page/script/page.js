// The tabs, the address and the keys.
const players = [...document.querySelectorAll("section")].map((section) => new Player(section));
const tabs = [...document.querySelectorAll("[role=tab]")];
let current = 0;
let resting = false;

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

// The address holds the scene, the frame and the part, so that a reload or a link comes back to them.
// Browsers limit how often it may change, and a document with no address of its own has none to change.
function remember() {
  if (resting || !/^(file|https?):$/.test(location.protocol)) return;
  const { frame, drawings: [drawing] } = players[current];
  const part = drawing && drawing.picked !== drawing.opensWith ? `&part=${drawing.picked}` : "";
  const hash = current || frame || part ? `#scene=${current + 1}&frame=${frame}${part}` : "";
  if (hash === location.hash) return;
  history.replaceState(null, "", location.href.split("#")[0] + hash);
  resting = true;
  setTimeout(() => {
    resting = false;
    remember();
  }, 350);
}

function recall() {
  const place = new URLSearchParams(location.hash.slice(1));
  const within = (number, last) => Math.max(0, Math.min(Math.trunc(number) || 0, last));
  const index = within(place.get("scene") - 1, players.length - 1);
  const player = players[index];
  if (!player) return;
  player.frame = within(place.get("frame"), player.last);
  for (const drawing of player.drawings.slice(0, 1)) {
    drawing.list.value = place.get("part") ?? drawing.opensWith;
    drawing.picked = drawing.list.value ||= "";
    drawing.isSought = true;
  }
  select(index);
}

tabs.forEach((tab, index) => {
  tab.onclick = (event) => {
    select(index);
    if (event.detail) players[index].focus();
  };
});
addEventListener("hashchange", recall);
recall();

// A phone's height changes whenever its address bar slides, and that reflows nothing.
let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (pageWidth === innerWidth) return;
  pageWidth = innerWidth;
  for (const words of players.flatMap((player) => player.words())) words.style.minHeight = "";
  players[current]?.show(players[current].frame, 0);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const player = players[current];
  if (!player || event.altKey || event.ctrlKey || event.metaKey) return;
  // The list of parts is searched by typing a name, and of the player's keys leaves it only the arrows.
  if (target.matches("aside select") && !/^Arrow(Left|Right)$/.test(key)) return;
  const scrolls = target.matches(".scroll, pre, dd") && target.scrollWidth > target.clientWidth;
  const tab = { ArrowLeft: current + tabs.length - 1, ArrowRight: current + 1, Home: 0, End: tabs.length - 1 }[key];
  const frame = { ArrowLeft: player.frame - 1, ArrowRight: player.following(), Home: 0, End: player.last }[key];
  const views = player.panels.flatMap((panel) => panel.view ?? []);
  const view = views.find((view) => view.box === target) ?? views[0];
  if (/^[1-9]$/.test(key) && tabs[key - 1]) {
    select(key - 1);
    players[current].focus();
  } else if (tab !== undefined && target.matches("[role=tab]")) {
    select(tab % tabs.length);
    tabs[current].focus();
  } else if (frame !== undefined && !scrolls) player.seek(frame);
  else if (/^[-+=0]$/.test(key) && view) view.zoom(key);
  else if (key === "Escape") for (const drawing of player.drawings) drawing.pick("", false);
  else if (key === " " && !target.matches("button:not([role=tab], [aria-disabled=true])")) {
    // Some browsers press the focused button when Space comes up, whatever became of its going down.
    if (target.matches("button, select")) player.focus();
    player.toggle();
  } else return;
  event.preventDefault();
});
