// Every element of the page is made here. A string becomes a text node or an attribute's value, and is never parsed.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @param {Child[]} children */
const nodes = (children) =>
  children.flat(2).flatMap((child) => (child instanceof Node ? [child] : child || child === 0 ? [new Text(String(child))] : []));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function under "onclick" listens for "click"
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), value);
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Replaces an element's content. If the focus was in it, it goes to the new control of the same name.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  /** @param {Element} control */
  const name = (control) => control.getAttribute("aria-label") ?? control.getAttribute("name") ?? control.textContent;
  const focused = document.activeElement;
  const wasInside = focused && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...nodes(children));
  if (wasInside) {
    const controls = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(focused.localName)]);
    controls.find((control) => name(control) === name(focused))?.focus({ preventScroll: true });
  }
}

/** @param {string} id of an element in index.html */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
