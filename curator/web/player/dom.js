// Building elements. Text is only ever set as text, so no name or note can become markup.

/**
 * @param {string} description  A tag and its classes: "div.row.wide".
 * @param {Record<string, any>} [properties] @param {...(Node | string | false | null | undefined)} children
 * @returns {any}
 */
export function element(description, properties = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

/** Calls back with the element's size whenever that changes. Reading it while drawing would force a layout. */
export function onResize(/** @type {Element} */ target, /** @type {(size: {width: number, height: number}) => void} */ callback) {
  new ResizeObserver(([{ contentRect }]) => callback({ width: contentRect.width, height: contentRect.height })).observe(target);
}

/** @param {string} colour */
export function swatch(colour) {
  const dot = element("span.swatch");
  dot.style.background = colour;
  return dot;
}
