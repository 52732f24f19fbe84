// Runs SCXML in SCION. Standard input is a JSON list of [document, event names], and each gets a line:
// "active states | labels logged" for the start and for each event, with ";" between them.
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import scxml from "@scion-scxml/scxml";

const { COMPOSITE, PARALLEL } = scxml.core.STATE_TYPES;

// SCION lets a parallel state be a transition's domain, and looks at the first target alone.
// Appendix D's getTransitionDomain does neither, so each domain is set as that function has it.
function setDomains(state) {
  for (const transition of state.transitions.filter((one) => one.targets)) {
    const surrounds = (outer) =>
      outer.typeEnum !== PARALLEL && transition.targets.every((target) => outer.descendants.includes(target));
    const isInternal = transition.type === "internal" && state.typeEnum === COMPOSITE && surrounds(state);
    transition.scope = isInternal ? state : state.ancestors.find(surrounds);
  }
  state.states?.forEach(setDomains);
}

const models = new Map();
for (const [text, script] of JSON.parse(readFileSync(0, "utf8"))) {
  if (!models.has(text)) {
    const model = await promisify(scxml.documentStringToModel)("chart.scxml", text);
    models.set(text, await promisify(model.prepare.bind(model))());
  }
  const labels = [];
  const chart = new scxml.core.Statechart(models.get(text), { console: { log: (label) => labels.push(label) } });
  setDomains(chart._model);
  const order = (id) => chart._model.$idToStateMap.get(id).documentOrder;
  const report = (ids) => `${ids.sort((a, b) => order(a) - order(b)).join(" ")} | ${labels.splice(0).join(" ")}`;
  console.log([report(chart.start()), ...script.split(" ").map((name) => report(chart.gen({ name })))].join(";"));
}
