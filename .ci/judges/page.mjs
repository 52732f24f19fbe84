// Opens each replay page that is named in Chromium, works it as a reader would, and prints one
// line of JSON for each: what is wrong with it, and what its scenes show.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = ["google-chrome", "chromium"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);
if (!executablePath) throw new Error("neither google-chrome nor chromium is on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const SCENE = "section:not([hidden])";

// In the page: what the scene shows now.
function look(selector) {
  const scene = document.querySelector(selector);
  const texts = (part) => [...scene.querySelectorAll(part)].map((element) => element.textContent);
  const isInside = (text, box) => {
    const [inner, outer] = [text.getBBox(), box.getBBox()];
    return inner.x >= outer.x && inner.x < outer.x + outer.width && inner.y >= outer.y && inner.y < outer.y + outer.height;
  };
  const box = [...scene.querySelectorAll(".box.lit")].pop();
  const names = box ? [...box.ownerSVGElement.querySelectorAll("text[font-weight]")] : [];
  const words = [...scene.querySelectorAll(".figure text")].filter((text) => text.style.opacity !== "0");
  const rects = words.map((text) => text.getBoundingClientRect());
  const touch = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.y + a.height / 2 - b.y - b.height / 2) < 0.4 * (a.height + b.height);
  return {
    overlaps: rects.some((rect, index) => rects.slice(0, index).some((other) => touch(rect, other))),
    frame: Number(scene.querySelector("input").value),
    label: texts(".story .label")[0],
    caption: texts(".caption")[0],
    values: texts("dd"),
    state: names.filter((name) => isInside(name, box)).map((name) => name.textContent).join(" "),
    row: texts(".diagram text.lit").join(" "),
    repeats: !scene.querySelector(".loop").hidden,
    drawn: texts(".figure text"),
  };
}

// In the page: the least contrast of its text with the background, and what is too wide or has no name.
function inspect(selector) {
  const light = (colour) => {
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/[\d.]+/g).map((part) => linear(part / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const contrast = (element) => {
    const ink = getComputedStyle(element)[element instanceof SVGElement ? "fill" : "color"];
    const ratio = light(ink) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  };
  const all = (parts) => [...document.querySelectorAll(parts)];
  return {
    contrast: Math.min(...all(`h1, [role=tab], footer, ${selector} :is(p, b, .caption, h2, dt, dd, .play, .diagram text)`).map(contrast)),
    isDark: light(behind(document.body)) < 0.2,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    unnamed: all(`${selector} :is(button, input, select, [role=img])`).filter((part) => !part.ariaLabel && !part.textContent).length,
    markup: all("b:not(.label)").length,
    glides: all(`${selector} .figure svg *`).some((shape) => getComputedStyle(shape).transitionProperty !== "none"),
  };
}

async function work(page, expect) {
  const frame = async () => (await page.evaluate(look, SCENE)).frame;
  const press = (key) => page.keyboard.press(key).then(frame);
  const click = (name) => page.locator(`${SCENE} .${name}`).dispatchEvent("click").then(frame);
  const last = Number(await page.getAttribute(`${SCENE} input`, "max"));
  expect((await press("End")) === last && (await press("ArrowLeft")) === last - 1, "End and the left arrow");
  expect((await press("Home")) === 0 && (await press("ArrowRight")) === 1, "Home and the right arrow");
  expect((await click("last")) === last && (await click("back")) === last - 1, "the buttons last and back");
  expect((await click("first")) === 0 && (await click("next")) === 1, "the buttons first and next");
  await page.keyboard.press("Home");
  await page.keyboard.press("Space");
  await page.clock.runFor(2500);
  const reached = await press("Space");
  await page.clock.runFor(2500);
  expect(reached > 1 && (await frame()) === reached, "play and pause");

  // Every frame, by the slider, backwards: a frame must not depend on the one shown before it.
  const frames = await page.evaluate(`Array.from({ length: ${last + 1} }, (_, index) => {
    Object.assign(document.querySelector("${SCENE} input"), { value: ${last} - index }).dispatchEvent(new Event("input"));
    return (${look})("${SCENE}");
  }).reverse()`);
  expect(!frames.some((frame) => frame.overlaps), "words overlap");
  const slider = await page.locator(`${SCENE} input`).boundingBox();
  await page.mouse.click(slider.x + slider.width - 2, slider.y + slider.height / 2);
  expect((await frame()) === last, "the slider");
  return { frames, afterLast: await press("ArrowRight") };
}

async function judge(file) {
  const [problems, scenes, address] = [new Set(), [], pathToFileURL(file).href];
  const expect = (holds, what) => holds || problems.add(what);
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, reducedMotion: "reduce", offline: true });
  page.on("console", (message) => problems.add(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.add(`script: ${error.message}`));
  page.on("request", (request) => expect(request.url() === address, "a request"));
  await page.clock.install({ time: 0 });
  await page.goto(address);
  await page.clock.pauseAt(3_600_000);
  const count = await page.locator("section").count();
  for (let index = 0; index < count; index++) {
    await page.keyboard.press(String(index + 1));
    expect((await page.getAttribute(SCENE, "id")) === `scene-${index}`, "the key of a scene");
    scenes.push(await work(page, expect));
  }
  if (count > 1) {
    await page.reload();
    for (const key of ["Tab", "ArrowRight", "Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    const isSecond = (await page.getAttribute(SCENE, "id")) === "scene-1";
    expect(isSecond && (await page.evaluate(look, SCENE)).frame === 1, "Tab and Enter");
  }
  for (const [colorScheme, width, reducedMotion] of [["light", 1280, "no-preference"], ["dark", 1280, "reduce"], ["light", 320, "reduce"], ["dark", 390, "reduce"]]) {
    await page.emulateMedia({ colorScheme, reducedMotion });
    await page.setViewportSize({ width, height: 720 });
    for (let index = 0; index < count; index++) {
      await page.keyboard.press(String(index + 1));
      const seen = await page.evaluate(inspect, SCENE);
      expect(seen.isDark === (colorScheme === "dark"), `the ${colorScheme} theme`);
      expect(seen.contrast >= 4.5, `contrast in the ${colorScheme} theme`);
      expect(seen.overflow <= 0, `overflow at ${width} px`);
      expect(seen.unnamed === 0, "a control with no name");
      expect(seen.markup === 0, "text became markup");
      expect(!seen.glides || reducedMotion !== "reduce", "motion is not reduced");
    }
  }
  console.log(JSON.stringify({ title: await page.title(), problems: [...problems], scenes }));
  await page.close();
}

try {
  for (const file of process.argv.slice(2)) await judge(file);
} finally {
  await browser.close();
}
