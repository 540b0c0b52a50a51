// One instance of a module, as its element's page sees it: the events, the state and the messages.

// Chrome's values of readyState.
const READY = {unsent: 0, opened: 1, loading: 3, done: 4};
// enum parcel_kind
const PARCEL = {printed: 100, picture: 101, sound: 102};

const START_PATIENCE = 2000; // in milliseconds
const SHOWN_NAMES = 12;      // of functions in a backtrace, and of missing interfaces

/** @typedef {{reason: string, status?: number, backtrace?: string[], missing?: string[]}} Ending */

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise(resolve => setTimeout(resolve, milliseconds));
}

// JSON can hold a zero and half a surrogate pair, but a C string cannot.
/** @param {string} text */
function asCString(text) {
  return decoder.decode(encoder.encode(text)).split('\0')[0];
}

/** @param {Ending} ending */
function explain({reason, backtrace = [], missing = []}) {
  const lines = [reason, ...backtrace.slice(0, SHOWN_NAMES).map(name => `    in ${name}`)];
  const names = [...new Set(missing.map(name => name.split(';')[0]))];
  if (names.length > 0) {
    const list = names.slice(-SHOWN_NAMES).join(', ') + (names.length > SHOWN_NAMES ? ', ...' : '');
    lines.push(`It asked for interfaces that are missing: ${list}`);
  }
  return lines.join('\n');
}

class Instance {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.source = parametersOf(element).get('src') || '';
    this.readyState = READY.unsent;
    this.lastError = '';
    this.exitStatus = -1;
    this.isRunning = false; // from "load" until it ends
    this.isRemoved = false;
    /** @type {?Link} */
    this.link = null;
    /** @type {Uint8Array[]} What the page has posted before "load". */
    this.toModule = [];
    /** @type {unknown[]} What the module has posted before it. */
    this.toPage = [];
    this.firstView = '';
    this.progress = {lengthComputable: false, loaded: 0, total: 0, url: ''};
    this.printed = {decoder: new TextDecoder(), line: ''};
    this.ending = new AbortController(); // it ends all listening and fetching
    this.stage = new Stage(element);
    this.speaker = new Speaker();
    this.controls = new Controls(this.stage, command => this.tell(command), this.ending.signal);
    this.staged = new Promise(resolve => {
      /** @type {any} */ (element)[STAGE_CALLBACK] = (/** @type {Window} */ stageWindow) => {
        this.attachStage(stageWindow);
        resolve(null);
      };
    });
    disguise(element);
    widenStyleSheets(element.ownerDocument);
    this.load().catch(error => this.end({reason: error.message}));
  }

  /** @param {Window} stageWindow */
  attachStage(stageWindow) {
    this.stage.attach(stageWindow);
    this.controls.watchStage(stageWindow);
    if (this.link)
      this.link.tell({kind: 'redraw'});
  }

  /** @param {object} command */
  tell(command) {
    if (this.link && this.isRunning)
      this.link.tell(command);
  }

  /** @param {string} type */
  fire(type) {
    const {url} = this.progress;
    if (!this.isRemoved)
      this.element.dispatchEvent(Object.assign(new ProgressEvent(type, this.progress), {url}));
  }

  // Chrome took seconds over a pexe, and pages count on having added their listeners by then.
  async waitForPage() {
    const page = this.element.ownerDocument;
    const loaded = new Promise(resolve => {
      if (page.readyState === 'complete' || !page.defaultView)
        resolve(null);
      else
        page.defaultView.addEventListener('load', resolve);
    });
    await Promise.race([loaded, pause(START_PATIENCE)]);
    await pause(0);
    widenStyleSheets(page);
  }

  async load() {
    const signal = this.ending.signal;
    await this.waitForPage();
    this.readyState = READY.opened;
    this.fire('loadstart');
    const url = await locatePexe(this.source, this.element.baseURI, signal);
    this.readyState = READY.loading;
    this.fire('progress');
    const pexe = await downloadPexe(url, signal, (loaded, total) => {
      this.progress = {lengthComputable: total > 0, loaded, total, url: url.href};
      this.fire('progress');
    });
    if (this.element.getClientRects().length > 0) // or else no stage will come
      await Promise.race([this.staged, pause(START_PATIENCE)]);
    if (!signal.aborted)
      this.connect(pexe);
  }

  /** @param {ArrayBuffer} pexe */
  connect(pexe) {
    const link = this.link = new Link();
    link.socket.onclose = event => this.end({reason: event.reason || 'pnacl-serve has stopped'});
    link.socket.onmessage = () => { // the first is the server's welcome
      const attributes = [...parametersOf(this.element)].map(pair => asCString(pair.join('=')));
      link.tell({kind: 'start', attributes, view: this.controls.takeView()});
      link.send(pexe);
      this.firstView = this.controls.lastView;
      link.socket.onmessage = ({data}) => {
        if (typeof data === 'string')
          this.takeNotice(JSON.parse(data));
        else
          this.takeParcel(link, data);
      };
    };
  }

  /** @param {any} notice */
  takeNotice(notice) {
    switch (notice.kind) {
      case 'input': this.controls.classes = notice.classes; break;
      case 'cursor': this.stage.setCursor(notice); break;
      case 'lock': this.controls.requestLock(notice.on); break;
      case 'fullscreen': this.controls.requestFullscreen(notice.on); break;
      case 'end': this.end(notice); break;
    }
  }

  /** @param {Link} link @param {ArrayBuffer} parcel */
  takeParcel(link, parcel) {
    switch (new Uint8Array(parcel)[0]) {
      case PACKET.message: this.deliver(decodePacket(parcel)[0]); break;
      case PACKET.created: this.begin(link); break;
      case PACKET.log: this.log(decodePacket(parcel)); break;
      case PACKET.fetch:
        fetchForModule(decodePacket(parcel), this.element.baseURI, this.ending.signal)
            .then(response => link.sendPacket(response));
        break;
      case PARCEL.printed: this.print(new Uint8Array(parcel, 1)); break;
      case PARCEL.sound: this.speaker.play(parcel); break;
      case PARCEL.picture:
        link.tell({kind: 'drawn'});
        this.stage.draw(parcel);
        break;
    }
  }

  /** @param {Link} link */
  begin(link) {
    if (this.readyState === READY.done)
      return;
    this.readyState = READY.done;
    this.isRunning = true;
    this.controls.catchUp(this.firstView);
    this.toModule.splice(0).forEach(packet => link.sendPacket(packet));
    this.fire('load');
    this.fire('loadend');
    this.toPage.splice(0).forEach(data => this.deliver(data));
  }

  /** @param {unknown} data */
  deliver(data) {
    if (this.readyState !== READY.done) {
      this.toPage.push(data);
    } else if (!this.isRemoved) {
      const event = new MessageEvent('message', {data});
      if (data === undefined) // which the constructor turns into null
        defineGetter(event, 'data', undefined);
      this.element.dispatchEvent(event);
    }
  }

  /** @param {any[]} fields of a PACKET.log */
  log([level, source, value]) {
    const write = [console.info, console.log, console.warn, console.error][level] || console.log;
    if (!source)
      write(value);
    else if (typeof value === 'string')
      write(`${source}: ${value}`);
    else
      write(`${source.replace(/%/g, '%%')}:`, value); // or the console would take it for a format
  }

  /** @param {Uint8Array} bytes */
  print(bytes) {
    const {printed} = this, text = printed.decoder.decode(bytes, {stream: true});
    const lines = (printed.line + text).split('\n');
    printed.line = lines[lines.length - 1].length < 0x10000 ? String(lines.pop()) : '';
    lines.forEach(line => console.log(line));
  }

  /** @param {unknown} message */
  postMessage(message) {
    let packet;
    try {
      packet = encodePacket(PACKET.message, [message]);
    } catch (error) {
      console.error(`pnacl-serve: dropped a message to the module: ${error}`); // as Chrome did
      return;
    }
    if (this.link && this.isRunning)
      this.link.sendPacket(packet);
    else if (!this.ending.signal.aborted)
      this.toModule.push(packet);
  }

  /** @param {unknown} message */
  postMessageAndAwaitResponse(message) {
    if (!this.link || !this.isRunning)
      throw new Error('The module is not running, so it cannot reply');
    this.link.sendPacket(encodePacket(PACKET.blocking, [message]));
    const reply = this.link.awaitReply();
    if (reply.length === 0)
      throw new Error('The module has no handler for blocking messages');
    return reply[0];
  }

  disconnect() {
    this.isRunning = false;
    this.ending.abort();
    this.speaker.close();
    if (this.printed.line)
      this.print(encoder.encode('\n'));
    if (this.controls.holdsLock())
      this.element.ownerDocument.exitPointerLock();
    if (this.link)
      this.link.socket.close();
  }

  // The module could not start, or has ended by itself.
  /** @param {Ending} ending */
  end(ending) {
    if (this.ending.signal.aborted)
      return;
    const hadLoaded = this.isRunning, {reason, status = -1} = ending;
    this.disconnect();
    this.readyState = READY.done;
    this.exitStatus = status;
    // The reason may quote the pexe, and many a page puts lastError into its HTML.
    const harmless = reason.replace(/[<>&"]/g, '?');
    this.lastError = `NaCl module ${hadLoaded ? 'crashed' : 'load failed'}: ${harmless}`;
    if (!hadLoaded || status !== 0) {
      const text = `The module ${hadLoaded ? 'has ended' : 'cannot start'}: ${explain(ending)}`;
      console.error(text);
      this.stage.showFailure(text);
    }
    for (const type of hadLoaded ? ['crash'] : ['error', 'loadend'])
      this.fire(type);
  }

  // The page has taken the element away, or has given it another module.
  remove() {
    this.isRemoved = true;
    this.disconnect();
    this.stage.clear();
  }
}
