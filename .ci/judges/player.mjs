// Works every control of a replay page as a reader would, at the sizes of a desktop and of a phone.
import { pathToFileURL } from "node:url";
import { SCENE, open } from "./browser.mjs";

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
    outcome: texts(".outcome:not([hidden])")[0] ?? null,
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
  const controls = all(`${selector} .controls > *`).map((control) => control.getBoundingClientRect());
  all(`${selector} .panel`).pop().scrollIntoView();
  const isLong = scrollY > 0 && all(`${selector} dl, ${selector} .panel`).some((part) => part.checkVisibility() && part.getBoundingClientRect().top < 0);
  const caption = isLong ? all(`${selector} .story`)[0].getBoundingClientRect() : { top: 0, bottom: 0 };
  scrollTo(0, 0);
  const sizes = (parent) =>
    [...parent.querySelectorAll("text")].slice(0, 50).map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a);
  const shown = (parts) => all(`${selector} ${parts}`).filter((part) => part.checkVisibility());
  // A figure shrinks a long name to fit, so it is judged by the middle one of its sizes.
  const middle = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1] ?? Infinity;
  return {
    contrast: Math.min(...all(`h1, [role=tab], footer, ${selector} :is(p, b, .caption, h2, dt, dd, .play, .diagram text, .marks button, .list div, .loop)`).map(contrast)),
    isDark: light(behind(document.body)) < 0.2,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    unnamed: all(`${selector} :is(button, input, select, [role=img])`).filter((part) => !part.ariaLabel && !part.textContent).length,
    markup: all("b:not(.label)").length,
    smallest: Math.min(99, ...shown(".scroll").flatMap(sizes), ...shown(".figure").map(sizes).map(middle)),
    crowded: controls.some((a, index) => controls.slice(0, index).some((b) => a.left < b.right + 4 && b.left < a.right + 4 && a.top < b.bottom && b.top < a.bottom)),
    captionStays: caption.top >= 0 && caption.bottom <= innerHeight / 2,
    glides: all(`${selector} .figure svg *`).some((shape) => getComputedStyle(shape).transitionProperty !== "none"),
  };
}

async function work(page, expect) {
  const frame = () => page.$eval(`${SCENE} input`, (slider) => Number(slider.value));
  const press = (key) => page.keyboard.press(key).then(frame);
  const pass = (time) => page.evaluate((time) => window.pass(time), time).then(frame);
  const push = (selector) => page.$eval(`${SCENE} ${selector}`, (button) => button.click()).then(frame);
  // Clicks with the mouse, at this share of the element's width.
  const click = async (selector, share) => {
    const { x, y, width, height } = await page.$eval(`${SCENE} ${selector}`, (element) => {
      element.scrollIntoView({ block: "end" });
      return element.getBoundingClientRect().toJSON();
    });
    await page.mouse.click(x + share * width, y + height - 12);
    return frame();
  };
  const last = await page.$eval(`${SCENE} input`, (slider) => Number(slider.max));
  expect((await press("End")) === last && (await press("ArrowLeft")) === last - 1, "End and the left arrow");
  expect((await press("Home")) === 0 && (await press("ArrowRight")) === 1, "Home and the right arrow");
  expect((await push(".last")) === last && (await push(".back")) === last - 1, "the buttons last and back");
  expect((await push(".first")) === 0 && (await push(".next")) === 1, "the buttons first and next");
  // Space must play whichever control was used last.
  for (const use of [() => click(".first", 0.5), () => page.focus(`${SCENE} .controls select`), () => page.focus(`${SCENE} .first`)]) {
    await push(".first");
    await use();
    const started = await press(" ");
    const hold = await page.evaluate(() => players[current].value("hold"));
    const reached = await pass(hold);
    if (await page.$(`${SCENE} .playing`)) await press(" ");
    expect(started === 1 && reached === Math.min(2, last) && (await pass(9000)) === reached, "play and pause");
  }

  // Every frame, by the slider, backwards: a frame must not depend on the one shown before it.
  const frames = await page.evaluate(`Array.from({ length: ${last + 1} }, (_, index) => {
    Object.assign(document.querySelector("${SCENE} input"), { value: ${last} - index }).dispatchEvent(new Event("input"));
    return (${look})("${SCENE}");
  }).reverse()`);
  expect(!frames.some((frame) => frame.overlaps), "words overlap");
  const marks = await page.$$eval(`${SCENE} .marks button`, (buttons) =>
    buttons.map((button) => {
      button.click();
      const slider = button.closest("section").querySelector("input");
      const { x, width } = slider.getBoundingClientRect();
      const thumb = x + 8 + ((width - 16) * slider.value) / slider.max;
      const isAtThumb = (sign) => Math.abs(sign.getBoundingClientRect().x + 6 - thumb) < 4;
      return { text: button.textContent, frame: Number(slider.value), isOnSlider: [...slider.parentElement.querySelectorAll("i")].some(isAtThumb) };
    }),
  );
  expect(marks.every((mark) => mark.isOnSlider), "a mark is not on the slider");
  if (await page.$(`${SCENE} .timed`)) {
    expect((await click(".timed", 0.99)) === last && (await click(".timed", 0.01)) === 0, "the timing chart");
  }
  expect((await click("input", 0.999)) === last, "the slider");
  return { frames, marks, afterLast: await press("ArrowRight") };
}

// What is wrong with a page, and what its scenes show.
export async function workPage(browser, file) {
  const isFirefox = /firefox/i.test(await browser.version());
  const [problems, scenes] = [new Set(), []];
  const expect = (holds, what) => holds || problems.add(what);
  const page = await open(browser, pathToFileURL(file).href, (problem) => problems.add(problem));
  // Only Chromium can be told what the reader's system prefers.
  const prefer = (theme, motion) =>
    isFirefox || page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: theme }, { name: "prefers-reduced-motion", value: motion }]);
  const place = () => page.$eval(SCENE, (scene) => `${scene.id} ${scene.querySelector("input").value}`);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await prefer("light", "reduce");
  const count = (await page.$$("section")).length;
  for (let index = 0; index < count; index++) {
    if (count > 1) await page.focus(`${SCENE} .controls select`);
    await press(String(index + 1));
    expect((await place()) === `scene-${index} 0`, "the key of a scene");
    scenes.push(await work(page, expect));
  }
  await press("Home", "ArrowRight");
  await page.evaluate(() => window.pass(1000));
  await page.reload();
  expect((await place()) === `scene-${count - 1} 1`, "a reload");
  if (count > 1) {
    await press("Tab", "Home", "ArrowRight", ...Array(4 + scenes[1].marks.length).fill("Tab"), "Enter");
    expect((await place()) === `scene-1 ${count === 2 ? 2 : 1}`, "Tab and Enter");
  }
  const screens = [["light", 1280, "no-preference"], ["dark", 1280, "reduce"], ["light", 320, "reduce"], ["dark", 390, "reduce"]];
  for (const [theme, width, motion] of screens.filter(([theme]) => !isFirefox || theme === "light")) {
    await prefer(theme, motion);
    await page.setViewport({ width, height: 640 });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    for (let index = 0; index < count; index++) {
      await press(String(index + 1));
      const seen = await page.evaluate(inspect, SCENE);
      expect(seen.isDark === (theme === "dark"), `the ${theme} theme`);
      expect(seen.contrast >= 4.5, `contrast in the ${theme} theme`);
      expect(seen.overflow <= 0, `overflow at ${width} px`);
      expect(seen.smallest >= 9, `small print at ${width} px`);
      expect(!seen.crowded, `controls touch at ${width} px`);
      expect(seen.captionStays, `the caption scrolls away at ${width} px`);
      expect(seen.unnamed === 0, "a control with no name");
      expect(seen.markup === 0, "text became markup");
      expect(!seen.glides || motion !== "reduce", "motion is not reduced");
    }
  }
  const title = await page.title();
  await page.close();
  return { title, problems: [...problems], scenes };
}
