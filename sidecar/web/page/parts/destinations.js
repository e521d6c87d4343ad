// The administrator's card for a destination: the stream of results, a webhook or a route.

import { h } from "../dom.js";
import { asSentence } from "../words.js";
import { factList } from "./layout.js";
import { errorNotice } from "./notice.js";

/** @param {Akin.Destination} destination */
export function destinationCard({ name, pending, sent, failed, expired, fault }) {
  const [sort, ownName] = name.split("/");
  const heading = h(
    "div",
    { class: "row" },
    h("h3", {}, ownName),
    h("span", { class: "muted grow" }, sort),
    fault ? h("span", { class: "badge bad" }, "Failing") : h("span", { class: "badge good" }, "Working"),
  );
  /** @type {[string, number][]} */
  const counts = [
    ["In the queue", pending],
    ["Sent", sent],
    ["Failed", failed],
    ["Expired", expired],
  ];
  return h(
    "article",
    { class: "archive" },
    heading,
    factList(counts.map(([label, count]) => [label, count.toLocaleString("en")])),
    fault && errorNotice(asSentence(fault)),
  );
}
