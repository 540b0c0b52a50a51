// Makes the browser look to a page as Chrome did, so that the page goes on to make its element.

/** @param {object} target @param {string} name @param {unknown} value */
function defineGetter(target, name, value) {
  Object.defineProperty(target, name, {get: () => value, configurable: true, enumerable: true});
}

// An object that passes for one of the browser's.
/** @param {Function} type @param {object} members */
function imitate(type, members) {
  return Object.create(type.prototype, Object.getOwnPropertyDescriptors(members));
}

// A list that can also be indexed by name, as navigator.plugins can.
/** @param {Function} type @param {any[]} items @param {string} key @param {object} [members] */
function imitateList(type, items, key, members) {
  const list = imitate(type, {...items, ...members});
  const hidden = {
    length: items.length,
    item: (/** @type {number} */ index) => items[index] || null,
    namedItem: (/** @type {string} */ name) => items.find(item => item[key] === name) || null,
    refresh() {},
  };
  for (const [name, value] of [...Object.entries(hidden), ...items.map(item => [item[key], item])])
    Object.defineProperty(list, name, {value, configurable: true});
  return list;
}

/** @param {Window & typeof globalThis} view */
function listPlugin({navigator: browser, Navigator, MimeType, MimeTypeArray, Plugin, PluginArray}) {
  const name = 'Native Client';
  if (browser.plugins.namedItem(name))
    return;
  const descriptions = ['Portable Native Client Executable', 'Native Client Executable'];
  const types = PLUGIN_TYPES.map(
      (type, index) => imitate(MimeType, {type, description: descriptions[index], suffixes: ''}));
  const plugin =
      imitateList(Plugin, types, 'type', {name, filename: 'internal-nacl-plugin', description: ''});
  types.forEach(type => defineGetter(type, 'enabledPlugin', plugin));
  defineGetter(Navigator.prototype, 'mimeTypes',
               imitateList(MimeTypeArray, [...browser.mimeTypes, ...types], 'type'));
  defineGetter(Navigator.prototype, 'plugins',
               imitateList(PluginArray, [...browser.plugins, plugin], 'name'));
}

// Pages asked Chrome's name before they asked for the plug-in, and some read only two digits of its
// version.
/** @param {any} view */
function claimToBeChrome(view) {
  const prototype = view.Navigator.prototype, real = view.navigator.userAgent;
  const system = real.match(/\((.*?)(; rv:.*?)?\)/);
  const version = `5.0 (${system ? system[1] : 'X11'}) AppleWebKit/537.36 (KHTML, like Gecko) ` +
                  'Chrome/75.0.3770.142 Safari/537.36';
  defineGetter(prototype, 'userAgent', `Mozilla/${version}`);
  defineGetter(prototype, 'appVersion', version);
  defineGetter(prototype, 'vendor', 'Google Inc.');
  view.chrome = view.chrome || {};
}

// What pages called around their modules, and some browsers lack.
/** @param {any} view */
function restorePrefixedNames(view) {
  /** @param {any} target @param {object} members */
  const supply = (target, members) => {
    for (const [name, value] of Object.entries(members))
      if (!(name in target))
        Object.defineProperty(target, name, {value, configurable: true, writable: true});
  };
  /** @param {number} size @param {(size: number) => void} [granted] */
  const requestQuota = (size, granted) => setTimeout(() => granted && granted(size));
  /** @param {number} type @param {number} size @param {(size: number) => void} [granted] */
  const requestTypedQuota = (type, size, granted) => requestQuota(size, granted);
  const {requestFullscreen, requestPointerLock} = view.Element.prototype;
  const {exitFullscreen, exitPointerLock} = view.Document.prototype;
  // Its argument was a flag.
  /** @this {Element} */
  function enterFullscreen() {
    requestFullscreen.call(this);
  }
  supply(view, {TEMPORARY: 0, PERSISTENT: 1, webkitStorageInfo: {requestQuota: requestTypedQuota}});
  supply(view.Navigator.prototype,
         {webkitPersistentStorage: {requestQuota}, webkitTemporaryStorage: {requestQuota}});
  supply(view.Element.prototype, {
    webkitRequestFullscreen: enterFullscreen, webkitRequestFullScreen: enterFullscreen,
    webkitRequestPointerLock: requestPointerLock,
  });
  supply(view.Document.prototype, {
    webkitExitFullscreen: exitFullscreen, webkitCancelFullScreen: exitFullscreen,
    webkitExitPointerLock: exitPointerLock,
  });
}
