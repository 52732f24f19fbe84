// Gives the diagram on standard input to Mermaid, and prints each line of text that Mermaid draws.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const { window } = new JSDOM("<body></body>", { pretendToBeVisual: true });
Object.assign(globalThis, { window, document: window.document, CSSStyleSheet: window.CSSStyleSheet });
// jsdom lays nothing out, and sizes do not matter here.
window.SVGElement.prototype.getBBox = () => ({ x: 0, y: 0, width: 80, height: 20 });
window.SVGElement.prototype.getComputedTextLength = () => 80;

const { default: mermaid } = await import("mermaid");
const source = readFileSync(0, "utf8");
await mermaid.parse(source);
const { svg } = await mermaid.render("picture", source);
const page = new JSDOM(svg.replace(/<br ?\/?>/g, "\n")).window.document;
for (const label of page.querySelectorAll(source.startsWith("sequenceDiagram") ? "text" : "foreignObject")) {
  console.log(label.textContent);
}
