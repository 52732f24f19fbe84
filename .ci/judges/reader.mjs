// Reads replay pages as a person would: by what is written on them, with the mouse and the keys.
//
//     node reader.mjs chromium|firefox STEPS
//
// STEPS is a JSON list of pairs. It prints a JSON list of what was read.
//
//     ["open", FILE]       opens a page
//     ["click", WORDS]     clicks the first button, or word of a picture, that shows these words
//     ["press", KEY]       presses a key
//     ["until", WORDS]     steps forward until the caption has these words
//     ["read", SELECTOR]   reads the text of what matches and can be seen
//     ["work", FILE]       works every control of a page, and fails if anything is wrong with it
import { pathToFileURL } from "node:url";
import { SCENE, open, withBrowser } from "./browser.mjs";
import { workPage } from "./player.mjs";

const [name, steps] = process.argv.slice(2);

// In the page: the point at which a reader would click.
function aim(scene, words) {
  const seen = [...document.querySelectorAll(`[role=tab], ${scene} :is(button, text, li)`)].filter((element) => element.checkVisibility());
  const target = seen.find((element) => element.textContent === words) ?? seen.find((element) => element.textContent.includes(words));
  if (!target) throw new Error(`nothing shows "${words}"`);
  target.scrollIntoView({ block: "center", inline: "center" });
  const { x, y, width, height } = target.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

await withBrowser(name, async (browser) => {
  const read = [];
  let page;
  const text = (selector) =>
    page.$$eval(selector, (all) => all.filter((element) => element.checkVisibility()).map((element) => element.innerText ?? element.textContent).join("\n"));
  const actions = {
    async open(file) {
      await page?.close();
      page = await open(browser, pathToFileURL(file).href, (problem) => {
        console.error(problem);
        process.exitCode = 1;
      });
    },
    click: async (words) => page.mouse.click(...(await page.evaluate(aim, SCENE, words))),
    press: (key) => page.keyboard.press(key),
    async until(words) {
      for (let left = await page.$eval(`${SCENE} input`, (slider) => slider.max - slider.value); !(await text(".caption")).includes(words); left--) {
        if (!left) throw new Error(`no caption has "${words}"`);
        await page.keyboard.press("ArrowRight");
      }
    },
    async work(file) {
      const { title, problems } = await workPage(browser, file);
      if (problems.length) throw new Error(`${title}: ${problems.join(", ")}`);
    },
    read: async (selector) => read.push(await text(selector)),
  };
  for (const [action, argument] of JSON.parse(steps)) await actions[action](argument);
  console.log(JSON.stringify(read));
});
