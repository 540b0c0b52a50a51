// To show its stage, an element must have the stage's type and URL. Those that the page gave it are
// kept in data attributes, where they survive cloning and innerHTML, and are what scripts see.

const PLUGIN_TYPES = ['application/x-pnacl', 'application/x-nacl'];
const KEPT_PREFIX = 'data-pnacl-';
const {getAttribute: getRealAttribute} = Element.prototype;

/** @param {Element} element */
function sourceAttribute(element) {
  return element.localName === 'object' ? 'data' : 'src';
}

/** @param {Element} element @returns {Map<string, string>} */
function disguiseFor(element) {
  return new Map([['type', 'text/html'], [sourceAttribute(element), `${serverUrl}stage`]]);
}

// An attribute as the page last set it.
/** @param {Element} element @param {string} name */
function authored(element, name) {
  const real = getRealAttribute.call(element, name);
  const isDisguised = real === disguiseFor(element).get(name);
  const kept = isDisguised ? getRealAttribute.call(element, KEPT_PREFIX + name) : null;
  return kept === null ? real : kept;
}

/** @param {Element} element */
function disguise(element) {
  for (const [name, value] of disguiseFor(element)) {
    if (getRealAttribute.call(element, name) !== value) {
      element.setAttribute(KEPT_PREFIX + name, authored(element, name) || '');
      element.setAttribute(name, value);
    }
  }
  const source = () => authored(element, sourceAttribute(element)) || '';
  const members = {
    type: () => authored(element, 'type') || '',
    [sourceAttribute(element)]: () => source() && new URL(source(), element.baseURI).href,
  };
  for (const [name, get] of Object.entries(members)) {
    const set = (/** @type {string} */ value) => element.setAttribute(name, value);
    Object.defineProperty(element, name, {get, set, configurable: true});
  }
  element.getAttribute = name => authored(element, String(name).toLowerCase());
}

/** @param {Element} element */
function removeDisguise(element) {
  for (const name of disguiseFor(element).keys()) {
    const value = authored(element, name);
    if (value === '')
      element.removeAttribute(name);
    else if (value !== null && value !== getRealAttribute.call(element, name))
      element.setAttribute(name, value);
    element.removeAttribute(KEPT_PREFIX + name);
  }
}

// What the module is told: the attributes, and an object's parameters.
/** @param {Element} element */
function parametersOf(element) {
  /** @type {Map<string, string>} */
  const parameters = new Map();
  for (const child of element.children) {
    const name = child.localName === 'param' && child.getAttribute('name');
    if (name)
      parameters.set(/^(src|data|type)$/i.test(name) ? name.toLowerCase() : name,
                     child.getAttribute('value') || '');
  }
  for (const name of element.getAttributeNames())
    if (!name.startsWith(KEPT_PREFIX) && !parameters.has(name))
      parameters.set(name, authored(element, name) || '');
  if (!parameters.get('src') && element.localName === 'object')
    parameters.set('src', parameters.get('data') || '');
  return parameters;
}

/** @param {Element} element */
function isForPlugin(element) {
  if (element.localName !== 'embed' && element.localName !== 'object')
    return false;
  const type = parametersOf(element).get('type') || '';
  return PLUGIN_TYPES.includes(type.split(';')[0].trim().toLowerCase());
}

// Makes a selector such as embed[type="application/x-pnacl"] see through the disguise.
/** @param {string} selector */
function widenSelector(selector) {
  const test = /\[\s*((?:type|src|data)\s*[~|^$*]?=[^\]]*(?:nacl|nmf)[^\]]*)\]/gi;
  if (selector.includes(KEPT_PREFIX))
    return selector;
  return selector.replace(test, `:is([$1], [${KEPT_PREFIX}$1])`);
}

/** @param {any} sheetOrRule */
function widenRules(sheetOrRule) {
  const selector = sheetOrRule.selectorText;
  if (selector && widenSelector(selector) !== selector)
    sheetOrRule.selectorText = widenSelector(selector);
  for (const rule of sheetOrRule.cssRules || [])
    widenRules(rule);
}

// Another site's style sheet cannot be read.
/** @param {Document} page */
function widenStyleSheets(page) {
  for (const sheet of page.styleSheets)
    if (!sheet.href || isOnSite(new URL(sheet.href)))
      widenRules(sheet);
}
