// Starts an installed browser, and opens pages in it that reach no network and whose clock stands still.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

export const SCENE = "section:not([hidden])";

const BROWSERS = {
  chromium: { names: ["google-chrome", "chromium"], browser: "chrome", pipe: true, args: ["--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"] },
  firefox: {
    names: ["firefox-esr", "firefox"],
    browser: "firefox",
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "ui.prefersReducedMotion": 1,
      // Each process that it need not start saves time.
      "dom.ipc.processPrelaunch.enabled": false,
      "dom.ipc.keepProcessesAlive.file": 1,
      "browser.tabs.remote.separatePrivilegedContentProcess": false,
      "extensions.webextensions.remote": false,
      "network.process.enabled": false,
    },
  },
};

// Runs `work` with the browser of this name, and closes it.
export async function withBrowser(name, work) {
  const { names, ...options } = BROWSERS[name];
  const executablePath = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`neither ${names.join(" nor ")} is on PATH`);
  const browser = await puppeteer.launch({ executablePath, timeout: 120_000, ...options });
  try {
    await work(browser);
  } finally {
    await browser.close();
  }
}

// In the page: timers run only in `pass(milliseconds)`, so that no test depends on the machine's speed.
function stopClock() {
  const timers = new Map();
  let [now, count] = [0, 0];
  window.setTimeout = (run, delay) => timers.set(++count, { run, at: now + delay }) && count;
  window.clearTimeout = (number) => timers.delete(number);
  window.pass = (time) => {
    const end = now + time;
    for (let due; (due = [...timers].sort(([, a], [, b]) => a.at - b.at).find(([, timer]) => timer.at <= end)); ) {
      timers.delete(due[0]);
      now = due[1].at;
      due[1].run();
    }
    now = end;
  };
}

// `complain` gets each message of the console, and each error of a script.
export async function open(browser, address, complain) {
  const page = await browser.newPage();
  page.on("console", (message) => complain(`console: ${message.text()}`));
  page.on("pageerror", (error) => complain(`script: ${error.message}`));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || complain("a request"));
  await page.setViewport({ width: 1280, height: 720 });
  await page.evaluateOnNewDocument(stopClock);
  await page.goto(address, { timeout: 120_000 });
  return page;
}
