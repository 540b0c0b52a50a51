// Finds the elements, however a page makes them, and keeps one instance for each. The script starts
// at the end of this file.

/** @type {Map<Element, Instance>} */
const instances = new Map();
/** @type {WeakMap<Element, Instance>} An element that was removed keeps its properties. */
const lastInstances = new WeakMap();
/** @type {WeakSet<object>} The windows that have been prepared, by their Element. */
const prepared = new WeakSet();

const CANDIDATES = 'embed, object, iframe';
const observer = new MutationObserver(takeChanges);

/** @param {Element} element */
function removeInstance(element) {
  const instance = instances.get(element);
  instances.delete(element);
  if (instance)
    instance.remove();
}

// What is inside an <object> is only for a browser that cannot show it.
/** @param {Element} element */
function isFallback(element) {
  for (let parent = element.parentElement; parent; parent = parent.parentElement)
    if (isForPlugin(parent))
      return true;
  return false;
}

// Starts, restarts or ends the element's instance, to suit it as it is now.
/** @param {Element} element */
function review(element) {
  if (element.localName === 'iframe') {
    watchFrame(/** @type {HTMLIFrameElement} */ (element));
    return;
  }
  const old = instances.get(element);
  const isShown = element.isConnected && element.ownerDocument.defaultView;
  if (!isShown || !isForPlugin(element) || isFallback(element)) {
    removeInstance(element);
    if (old)
      removeDisguise(element);
  } else if (old && old.source === (parametersOf(element).get('src') || '')) {
    disguise(element);
  } else {
    removeInstance(element);
    const instance = new Instance(/** @type {HTMLElement} */ (element));
    instances.set(element, instance);
    lastInstances.set(element, instance);
  }
}

/** @param {any} root */
function reviewTree(root) {
  if (root.nodeType === root.ELEMENT_NODE && root.matches(CANDIDATES))
    review(root);
  if (root.firstElementChild)
    root.querySelectorAll(CANDIDATES).forEach(review);
}

// As in Chrome, an element that is moved starts again.
/** @param {MutationRecord[]} changes */
function takeChanges(changes) {
  for (const element of [...instances.keys()]) {
    const wasRemoved = (/** @type {MutationRecord} */ change) =>
      [...change.removedNodes].some(node => node.contains(element));
    if (!element.isConnected || !element.ownerDocument.defaultView || changes.some(wasRemoved)) {
      removeInstance(element);
      removeDisguise(element);
    }
  }
  for (const {target, addedNodes} of changes) {
    if (/^(embed|object)$/.test(/** @type {Element} */ (target).localName))
      review(/** @type {Element} */ (target));
    const view = target.nodeType === target.DOCUMENT_NODE && Object(target).defaultView;
    if (view) // as after document.open()
      watchWindow(view);
    addedNodes.forEach(reviewTree);
  }
}

// A script may use an element before the observer has reported it.
/** @param {Element} element */
function instanceOf(element) {
  const changes = observer.takeRecords();
  if (changes.length > 0)
    takeChanges(changes);
  return lastInstances.get(element);
}

// The browser's own events are about the stage, or about the plug-in that it lacks.
/** @param {Event} event */
function onLoadOrError(event) {
  const element = /** @type {Element} */ (event.target);
  if (event.isTrusted && isForPlugin(element))
    event.stopImmediatePropagation();
  else if (element.localName === 'iframe')
    review(element);
}

/** @param {Document | ShadowRoot} root */
function watchTree(root) {
  const attributeFilter = ['type', 'src', 'data'];
  observer.observe(root, {childList: true, subtree: true, attributeFilter});
  root.addEventListener('load', onLoadOrError, true);
  root.addEventListener('error', onLoadOrError, true);
  reviewTree(root);
}

// A frame that the page fills itself has not come from the server.
/** @param {HTMLIFrameElement} frame */
function watchFrame(frame) {
  if (!frame.srcdoc && /^https?:/.test(frame.src))
    return;
  const page = getContentDocument.call(frame);
  if (page && page.defaultView)
    watchWindow(page.defaultView);
}

const getContentDocument = /** @type {() => ?Document} */ (
  Object.getOwnPropertyDescriptors(HTMLIFrameElement.prototype).contentDocument.get);

// Replaces a method or a getter with a function that is given the original, bound to its object.
/**
 * @param {any} prototype @param {string} name
 * @param {(original: Function, self: any, first?: any) => unknown} replacement
 */
function intercept(prototype, name, replacement) {
  const member = /** @type {any} */ (Object.getOwnPropertyDescriptor(prototype, name));
  const part = member.get ? 'get' : 'value', original = member[part];
  member[part] = /** @this {unknown} @param {unknown} first */ function(first) {
    return replacement(original.bind(this), this, first);
  };
  Object.defineProperty(prototype, name, member);
}

// The properties are undefined for an element of any other type.
/** @param {object} prototype */
function addPluginMembers(prototype) {
  const names =
      ['readyState', 'lastError', 'exitStatus', 'postMessage', 'postMessageAndAwaitResponse'];
  for (const name of names) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get() {
        const instance = /** @type {any} */ (instanceOf(this)), member = instance && instance[name];
        return typeof member === 'function' ? member.bind(instance) : member;
      },
      set(value) {
        Object.defineProperty(this, name, {value, configurable: true, writable: true});
      },
    });
  }
}

/** @param {Window & typeof globalThis} view */
function interceptDocumentMethods(view) {
  const element = view.Element.prototype;
  /** @type {(original: Function, self: any, selector: any) => unknown} */
  const select = (original, self, selector) => original(widenSelector(String(selector)));
  for (const prototype of [view.Document.prototype, view.DocumentFragment.prototype, element]) {
    intercept(prototype, 'querySelector', select);
    intercept(prototype, 'querySelectorAll', select);
  }
  intercept(element, 'matches', select);
  intercept(element, 'attachShadow', (original, self, options) => {
    const root = original(options);
    watchTree(root);
    return root;
  });
  intercept(view.HTMLElement.prototype, 'focus', (original, self, options) => {
    const instance = instanceOf(self);
    return instance ? instance.controls.focus() : original(options);
  });
  for (const name of ['contentWindow', 'contentDocument']) {
    intercept(view.HTMLIFrameElement.prototype, name, (original, frame) => {
      watchFrame(frame);
      return original();
    });
  }
}

// A window that the page fills itself has not come from the server.
/** @param {Window} view */
function watchNewWindows(view) {
  const open = view.open.bind(view);
  view.open = (url, ...rest) => {
    const opened = open(url, ...rest);
    if (opened && (!url || url === 'about:blank') && isSameOrigin(opened))
      watchWindow(/** @type {Window & typeof globalThis} */ (opened));
    return opened;
  };
}

// Another origin's window hides its prototype.
/** @param {Window} view */
function isSameOrigin(view) {
  return Object.getPrototypeOf(view) !== null;
}

/** @param {Event} event */
function onLeaveOrReturn(event) {
  const page = /** @type {Document} */ (event.target);
  if (event.type === 'pageshow')
    reviewTree(page);
  else
    [...instances.keys()].filter(element => element.ownerDocument === page).forEach(removeInstance);
}

// To the page, the focus is still in its window when it is in a stage.
/** @param {Event} event */
function onBlur(event) {
  const view = /** @type {Window} */ (event.currentTarget), page = view.document;
  if (event.target === view && page.hasFocus() && instances.has(Object(page.activeElement)))
    event.stopImmediatePropagation();
}

// It may be called again, as document.open() removes every listener.
/** @param {Window & typeof globalThis} view */
function watchWindow(view) {
  if (!prepared.has(view.Element)) {
    prepared.add(view.Element);
    listPlugin(view);
    claimToBeChrome(view);
    restorePrefixedNames(view);
    addPluginMembers(view.HTMLEmbedElement.prototype);
    addPluginMembers(view.HTMLObjectElement.prototype);
    interceptDocumentMethods(view);
    watchNewWindows(view);
  }
  view.addEventListener('error', onLoadOrError, true);
  view.addEventListener('blur', onBlur, true);
  view.addEventListener('pagehide', onLeaveOrReturn);
  view.addEventListener('pageshow', onLeaveOrReturn);
  watchTree(view.document);
}

watchWindow(window);
