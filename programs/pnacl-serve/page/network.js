// All that the script asks of the server: manifests, pexes, a module's URLs, and its WebSocket.

const PEXE_LIMIT = 256 << 20; // as in sessions.c

// The server has put the site's id in this script's URL, and "-csp" if the page has a policy.
const ownTag = /** @type {HTMLScriptElement} */ (document.currentScript);
const [siteId, hasPolicy] = new URL(ownTag.src).search.slice(1).split('-');
const serverUrl = new URL('/.pnacl/', ownTag.src).href;
ownTag.remove();

// A Content-Security-Policy did not bind Chrome's plug-in, and must not bind what stands in for it.
// The parser has yet to reach the policy, so a frame that is made now stays free of it. The frame
// is in a shadow tree, where the page does not count it among its own.
function makeFreeWindow() {
  const host = document.createElement('pnacl-serve'), frame = document.createElement('iframe');
  frame.style.display = 'none';
  host.attachShadow({mode: 'closed'}).append(frame);
  (document.head || document.documentElement).append(host);
  return /** @type {Window & typeof globalThis} */ (frame.contentWindow);
}

const freeWindow = hasPolicy ? makeFreeWindow() : window;
const network = {
  fetch: freeWindow.fetch.bind(freeWindow),
  WebSocket: freeWindow.WebSocket,
  XMLHttpRequest: freeWindow.XMLHttpRequest,
};

// A module has no network, but the page can hand it data in a URL.
/** @param {URL} url */
function isOnSite(url) {
  return url.protocol === 'data:' || url.origin === new URL(serverUrl).origin;
}

// The site can hold a copy of another host's file, at /HOST/PATH.
/** @param {URL} url */
function pathOfCopy(url) {
  return `/${url.hostname}${url.pathname}`;
}

// Null if the URL is another host's, and the site has no copy.
/** @param {URL} url @param {RequestInit} options */
async function fetchFromSite(url, options) {
  if (isOnSite(url))
    return network.fetch(url.href, options);
  if (!/^https?:$/.test(url.protocol))
    return null;
  const copy = new URL(serverUrl).origin + pathOfCopy(url) + url.search;
  const response = await network.fetch(copy, options);
  return response.status === 404 || response.status === 405 ? null : response;
}

/** @param {URL} url */
function askForCopy(url) {
  return `${url} is on another site; put a copy in this one's folder, as .${pathOfCopy(url)}`;
}

/** @param {URL} url @param {string} what @param {AbortSignal} signal */
async function fetchPart(url, what, signal) {
  const response = await fetchFromSite(url, {signal}).catch(() => undefined);
  if (response === null)
    throw new Error(`the ${what} ${askForCopy(url)}`);
  if (response && response.ok)
    return response;
  const isMissing = response && response.status === 404;
  const name = url.protocol === 'http:' ? url.pathname : url.protocol;
  throw new Error(`the ${what} ${isMissing ? 'is missing' : 'cannot be read'}: ${name}`);
}

// Chrome allowed C's two kinds of comment.
/** @param {string} text */
function parseManifest(text) {
  const stringOrComment = /"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;
  if (text.slice(0, 4).includes('\0'))
    throw new Error('the manifest is not UTF-8 text; if it is UTF-16, convert it');
  try {
    return JSON.parse(text.replace(stringOrComment, match => match[0] === '"' ? match : ' '));
  } catch (error) {
    throw new Error(`the manifest is not JSON: ${/** @type {Error} */ (error).message}`);
  }
}

// The URL of the pexe that a manifest names.
/** @param {string} source @param {string} pageUrl @param {AbortSignal} signal */
async function locatePexe(source, pageUrl, signal) {
  if (!source.trim())
    throw new Error('the element names no manifest');
  const url = new URL(source, pageUrl);
  const response = await fetchPart(url, 'manifest', signal);
  const program = Object(Object(parseManifest(await response.text())).program);
  const pexe = Object(Object(program.portable)['pnacl-translate']).url;
  if (typeof pexe === 'string')
    return new URL(pexe, /^https?:$/.test(url.protocol) ? url : pageUrl);
  const processors = Object.keys(program);
  if (program.portable || processors.length === 0)
    throw new Error('the manifest names no pexe at program.portable.pnacl-translate.url');
  throw new Error('the manifest names only nexes, which are machine code for Chrome\'s own ' +
                  `sandbox (for ${processors.join(', ')}); a pexe is needed`);
}

// Many a server kept its pexes compressed, and said so in a header that a folder does not have.
/** @param {Blob} file */
async function uncompressed(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (first !== 0x1f || second !== 0x8b)
    return file.arrayBuffer();
  const gunzip = new (/** @type {any} */ (window).DecompressionStream)('gzip');
  return new Response(file.stream().pipeThrough(gunzip)).arrayBuffer();
}

// The server only closes the socket on a larger one.
/** @param {number} size */
function checkPexeSize(size) {
  if (size > PEXE_LIMIT)
    throw new Error(`the pexe is larger than ${PEXE_LIMIT >> 20} MiB`);
}

/**
 * @param {URL} url @param {AbortSignal} signal
 * @param {(loaded: number, total: number) => void} onProgress
 */
async function downloadPexe(url, signal, onProgress) {
  const response = await fetchPart(url, 'pexe', signal);
  const total = Number(response.headers.get('Content-Length'));
  checkPexeSize(total);
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
  const pieces = [];
  let loaded = 0;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    pieces.push(piece.value);
    loaded += piece.value.length;
    onProgress(loaded, total);
  }
  const pexe = await uncompressed(new Blob(pieces));
  checkPexeSize(pexe.byteLength);
  return pexe;
}

const PP_ERROR_FAILED = -2, PP_ERROR_NOACCESS = -7;

// Answers a PACKET.fetch with a PACKET.response.
/** @param {any[]} request @param {string} pageUrl @param {AbortSignal} signal */
async function fetchForModule([number, text, method, headerLines], pageUrl, signal) {
  try {
    const url = new URL(text, pageUrl);
    /** @type {[string, string][]} */
    const headers = [];
    for (const [, name, value] of String(headerLines || '').matchAll(/^([\w-]+):(.*)/gm))
      headers.push([name, value.trim()]);
    const response = await fetchFromSite(url, {method: method || 'GET', headers, signal});
    if (!response) {
      console.warn(`pnacl-serve: a module has no network, and ${askForCopy(url)}`);
      return encodePacket(PACKET.response, [number, PP_ERROR_NOACCESS]);
    }
    let lines = '';
    response.headers.forEach((value, name) => {
      // Modules look for a header by its usual spelling, which fetch does not keep.
      lines += `${name.replace(/\b\w/g, letter => letter.toUpperCase())}: ${value}\n`;
    });
    const body = await response.arrayBuffer();
    const finalUrl = isOnSite(url) ? response.url : url.href;
    return encodePacket(
        PACKET.response, [number, response.status, response.statusText, finalUrl, lines, body]);
  } catch (error) {
    if (!signal.aborted)
      console.warn(`pnacl-serve: the module cannot fetch ${text}: ${error}`);
    return encodePacket(PACKET.response, [number, PP_ERROR_FAILED]);
  }
}

// The WebSocket of one instance. sessions.h and conversation.h describe the other end.
class Link {
  constructor() {
    this.name = crypto.getRandomValues(new Uint32Array(4)).join('-');
    const url = `${serverUrl.replace('http', 'ws')}instance?site=${siteId}&name=${this.name}`;
    this.socket = new network.WebSocket(url);
    this.socket.binaryType = 'arraybuffer';
    /** @type {Uint8Array[]} The packets that the browser may still be holding back. */
    this.held = [];
    this.heldPosition = 0; // of the first of them, in the stream of all packets
  }

  /** @param {string | ArrayBuffer | Uint8Array} message */
  send(message) {
    if (this.socket.readyState === this.socket.OPEN)
      this.socket.send(message);
  }

  /** @param {object} command */
  tell(command) {
    this.send(JSON.stringify(command));
  }

  /** @param {Uint8Array} packet */
  sendPacket(packet) {
    if (this.socket.bufferedAmount === 0) {
      for (const sent of this.held)
        this.heldPosition += sent.length;
      this.held = [];
    }
    this.held.push(packet);
    this.send(packet);
  }

  // Stops the page until the reply to the last packet comes, which only a synchronous request can
  // do. Such a request can get nothing but text, so each character stands for one byte.
  awaitReply() {
    const request = new network.XMLHttpRequest();
    const url = `${serverUrl}reply?name=${this.name}&position=${this.heldPosition}`;
    request.open('POST', url, false);
    request.overrideMimeType('text/plain; charset=x-user-defined');
    const body = new Uint8Array(this.held.reduce((size, packet) => size + packet.length, 0));
    for (let index = 0, size = 0; index < this.held.length; size += this.held[index++].length)
      body.set(this.held[index], size);
    request.send(body);
    if (request.status !== 200)
      throw new Error('The module ended before it replied');
    this.heldPosition += body.length;
    this.held = [];
    const text = request.responseText, reply = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++)
      reply[index] = text.charCodeAt(index);
    return decodePacket(reply.buffer);
  }
}
