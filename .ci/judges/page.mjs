// Works each replay page that is named in Chromium, and prints one line of JSON for each: what is
// wrong with it, and what its scenes show.
//
//     node page.mjs FILE...
import { withBrowser } from "./browser.mjs";
import { workPage } from "./player.mjs";

await withBrowser("chromium", async (browser) => {
  for (const file of process.argv.slice(2)) console.log(JSON.stringify(await workPage(browser, file)));
});
