// Every element of the page is made here. A string becomes a text node or an attribute's value, and is never parsed.

/**
 * A child that is false, null, undefined or "" is left out, so `condition && h(…)` adds an element on a condition.
 * @typedef {Node | string | number | false | null | undefined} Leaf
 */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/**
 * An attribute that is false or undefined is left out, and one that is true is set without a value.
 * A function is a listener: under "onclick" it listens for "click".
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

const svgNamespace = "http://www.w3.org/2000/svg";

/**
 * Makes an HTML element, as in `h("p", { class: "hint" }, "Some text")`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(document.createElementNS(svgNamespace, tag), attributes, children);
}

/**
 * Replaces an element's content. If the focus was in it, it goes to the new control of the same name.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function setContent(parent, ...children) {
  const focused = document.activeElement;
  const focusWasInside = focused && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...toNodes(children));
  if (focusWasInside) {
    const controls = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(focused.localName)]);
    const successor = controls.find((control) => controlName(control) === controlName(focused));
    successor?.focus({ preventScroll: true });
  }
}

/**
 * Returns one of the elements that index.html always has.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives a new element its attributes, listeners and children.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), value);
    } else if (value === true) {
      element.setAttribute(name, "");
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...toNodes(children));
  return element;
}

/** @param {Child[]} children */
function toNodes(children) {
  const nodes = [];
  for (const child of children.flat(2)) {
    if (child instanceof Node) {
      nodes.push(child);
    } else if (child || child === 0) {
      nodes.push(new Text(String(child)));
    }
  }
  return nodes;
}

/** @param {Element} control */
function controlName(control) {
  return control.getAttribute("aria-label") ?? control.getAttribute("name") ?? control.textContent;
}
