// Why the server could not read the files, with its choices if it has any.

import { box, button, element } from "../core/dom.js";
import { state } from "../core/state.js";
import { type } from "../setup/options.js";

export function refusal() {
  if (!state.refusal) return null;
  const { message, field, choices = [] } = state.refusal;
  const answer = (choice) => () =>
    type("reading", field, field === "id_columns" ? JSON.stringify([choice]) : choice);
  const isAnswerable = state.registry.reading.some((each) => each.name === field);
  const buttons = isAnswerable ? choices.map((choice) => button(choice, answer(choice))) : [];
  const properties = {
    id: "question",
    className: buttons.length ? "question" : "fault",
    role: "alert",
  };
  return element("div", properties, element("p", {}, message), box("links", buttons));
}
