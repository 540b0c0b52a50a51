// The script of plain.html. It uses the element as any page would.
(() => {
  'use strict';
  const LONGEST_LOG = 1000;
  const byId = (/** @type {string} */ id) => /** @type {any} */ (document.getElementById(id));
  const url = String(/** @type {HTMLElement} */ (document.currentScript).dataset.module);
  const log = byId('log');

  /** @param {string} text @param {string} className */
  function addLine(text, className) {
    log.append(Object.assign(document.createElement('div'), {textContent: text, className}));
    if (log.childElementCount > LONGEST_LOG)
      log.firstChild.remove();
    log.scrollTop = log.scrollHeight;
  }

  /** @param {unknown} message */
  function describe(message) {
    /** @param {string} key @param {unknown} value */
    const shown = (key, value) =>
      value instanceof ArrayBuffer ? `(${value.byteLength} bytes)` : value;
    return typeof message === 'object' ? JSON.stringify(message, shown) : String(message);
  }

  const manifest = {program: {portable: {'pnacl-translate': {url}}}};
  const element = /** @type {any} */ (document.createElement('embed'));
  element.type = 'application/x-pnacl';
  const isManifest = /\.(nmf|json)$/i.test(url);
  element.src = isManifest ? url : `data:,${encodeURIComponent(JSON.stringify(manifest))}`;
  element.addEventListener(
      'message', (/** @type {MessageEvent} */ event) => addLine(describe(event.data), ''));
  for (const [type, text] of [['load', 'running'], ['error', 'failed'], ['crash', 'ended']])
    element.addEventListener(type, () => byId('status').replaceChildren(text));
  byId('picture').append(element);
  element.focus();

  byId('form').addEventListener('submit', (/** @type {Event} */ event) => {
    event.preventDefault();
    const text = byId('message').value;
    try {
      element.postMessage(byId('format').value === 'JSON' ? JSON.parse(text) : text);
      addLine(`> ${text}`, 'sent');
      byId('message').value = '';
    } catch (error) {
      addLine(String(error), 'wrong');
    }
  });
  document.title = byId('name').textContent = new URLSearchParams(`name=${url}`).get('name') || '';
})();
